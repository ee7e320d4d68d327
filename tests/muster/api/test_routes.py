import pytest

from muster.jobs.services import enqueue

HOOK = {"url": "https://receiver.example/in", "events": ["job.ended"]}


def test_jobs_are_listed_cancelled_and_retried(api, api_as, actor):
    job = enqueue(actor, "any", "Import", {"secret": "sealed"})
    enqueue(actor, "any", "Housekeeping", {}, visible=False)
    assert [row["title"] for row in api.get("/api/jobs?state=queued").json()["items"]] == ["Import"]
    assert "sealed" not in api.get(f"/api/jobs/{job.pk}").text
    assert api_as("viewer").post(f"/api/jobs/{job.pk}/cancel").status_code == 403
    assert api.post(f"/api/jobs/{job.pk}/cancel").json()["state"] == "cancelled"
    assert api.post(f"/api/jobs/{job.pk}/retry").json()["state"] == "queued"


def test_members_are_invited_changed_and_removed(api, actor, viewer, client):
    link = api.send("post", "/member-invitations", {"email": "ada@example.org", "role": "viewer"}).json()[
        "link"
    ]
    assert client.get(link).status_code == 200
    (invitation,) = api.get("/api/member-invitations").json()["items"]
    api.delete(f"/api/member-invitations/{invitation['id']}")
    assert client.get(link).status_code == 410
    assert (
        api.send("post", "/member-invitations", {"email": "ada", "role": "viewer"}).json()["field"] == "email"
    )

    first, second = (row["id"] for row in api.get("/api/members").json()["items"])
    changed = api.send("patch", f"/members/{second}", {"role": "editor"}).json()
    assert changed == {"id": second, "email": viewer.email, "role": "editor"}
    assert [api.delete(f"/api/members/{pk}").status_code for pk in (first, second)] == [400, 204]
    assert api.get("/api/audit-events").json()["items"][0]["actor"] == "API key “owner”"


def test_webhooks_are_made_tried_and_deleted(api):
    made = api.send("post", "/webhooks", HOOK).json()
    assert made["secret"] not in api.get("/api/webhooks").text
    assert api.post(f"/api/webhooks/{made['id']}/ping").json()["state"] == "queued"
    api.delete(f"/api/webhooks/{made['id']}")
    assert api.get("/api/webhooks").json() == {"items": [], "count": 0}


@pytest.mark.parametrize(
    "url",
    [
        "ftp://receiver.example",
        "receiver",
        "",
        "https://[",
        "https://",
        "https://a b",
        "https://a:b",
        HOOK["url"],
    ],
)
def test_a_webhook_needs_a_new_web_address(api, url):
    api.send("post", "/webhooks", HOOK)
    assert api.send("post", "/webhooks", {**HOOK, "url": url}).json()["field"] == "url"


@pytest.mark.parametrize(
    "url", ["http://receiver:8080/in", "https://my_app.example/in", "https://bücher.example"]
)
def test_a_webhook_may_go_to_any_name(api, url):
    assert api.send("post", "/webhooks", {**HOOK, "url": url}).json()["url"] == url
