"""Each form is sent as a browser would send it, twice."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event

import pytest
from django.conf import settings as site_settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.utils import timezone
from lxml import html

from collection.services.campaigns import campaigns
from muster.api.keys import actor_for_key
from muster.submissions import records
from muster.submissions.middleware import REPEATED
from muster.submissions.models import Submission
from muster.webhooks import services as webhooks
from muster.workspaces import links, services, team
from muster.workspaces.models import Workspace
from tests.collection.campaigning import fresh, start
from tests.conftest import PASSWORD, member

TERMS = {"noun": "a bird", "attribute": "habitat", "target": "Marsh\nWood", "size": 4}


def filled(client, path, **typed):
    """The hidden fields of the page's last form, with what was typed."""
    form = html.fromstring(client.get(path).text).xpath("//main//form[@method='post']")[-1]
    return {field.name: field.value for field in form.xpath(".//input[@type='hidden']")} | typed


def secret_on(page):
    return html.fromstring(page.text).get_element_by_id("secret").text


def test_a_repeat_leads_to_the_same_place_and_says_so(owner_client, workspace):
    path = "/w/default/campaigns/new/"
    form = filled(owner_client, path, **TERMS)
    first = owner_client.post(path, form)
    del owner_client.cookies["messages"]  # The second click abandons the first response.
    second = owner_client.post(path, form, follow=True)
    assert second.redirect_chain == [(first.url, 302)]
    assert "The draft is saved" in second.text
    assert REPEATED in second.text
    assert workspace.campaigns.count() == 1


def test_a_form_from_a_fresh_page_or_with_other_content_is_not_a_repeat(owner_client):
    form = filled(owner_client, "/workspaces/", name="Birds")
    for sent in (form, form | {"name": "Films"}, filled(owner_client, "/workspaces/", name="Birds")):
        owner_client.post("/workspaces/", sent)
    assert Workspace.objects.count() == 4


def test_uploads_are_compared_by_content(owner_client, workspace):
    path = "/w/default/pools/imports/files/"
    form = filled(owner_client, path, name="Birders", language="en")
    for text in (b"Herons", b"Herons", b"Egrets"):
        owner_client.post(
            path, form | {"files": SimpleUploadedFile("posts.csv", b"author,text\nzoe," + text)}
        )
    assert workspace.imports.count() == 2


@pytest.mark.parametrize(
    ("path", "typed", "works"),
    [
        ("keys", {"name": "Script", "role": "viewer"}, actor_for_key),
        ("webhooks", {"url": "https://receiver.example/", "events": "job.ended"}, bool),
        (
            "members",
            {"email": "zoe@people.example", "role": "viewer"},
            lambda s: links.find(s.split("/")[-2]),
        ),
    ],
)
def test_a_secret_is_shown_again_to_the_same_session_alone(owner_client, path, typed, works):
    path = f"/w/default/{path}/"
    form = filled(owner_client, path, **typed)
    first, second = (secret_on(owner_client.post(path, form)) for _ in range(2))
    assert first == second
    assert works(first)
    assert first not in str(Submission.objects.values_list())
    owner_client.logout()
    assert owner_client.post(path, form).url == "/"


@pytest.mark.parametrize("first_arrived", [False, True])
def test_signing_in_twice_signs_in(owner, first_arrived):
    client = Client(enforce_csrf_checks=True)
    form = filled(client, "/sign-in/", username=owner.email, password=PASSWORD)
    client.post("/sign-in/", form)
    if not first_arrived:
        del client.cookies[site_settings.SESSION_COOKIE_NAME]
    assert client.post("/sign-in/", form, follow=True).request["PATH_INFO"] == "/w/default/"


def test_joining_twice_makes_one_worker_without_a_cookie(actor, client):
    campaign = start(actor)
    campaigns.set_open_link(actor, campaign, places=1)
    link = fresh(campaign).open_link
    form = filled(client, link)
    assert {client.post(link, form).url for _ in range(2)} == {campaign.workers.get().path}
    assert not client.cookies


def test_a_refused_form_can_be_sent_again(actor, client):
    campaign = start(actor)
    campaigns.set_open_link(actor, campaign, places=1)
    link = fresh(campaign).open_link
    form, statuses = filled(client, link), []
    for state in ("paused", "running"):
        campaigns.set_state(actor, campaign, state)
        statuses.append(client.post(link, form).status_code)
    assert (statuses, campaign.workers.count()) == ([400, 302], 1)


def test_returning_to_earlier_content_is_no_repeat(owner_client, workspace):
    form = filled(owner_client, "/w/default/name/")
    for name in ("Birds", "Films", "Birds"):
        owner_client.post("/w/default/name/", form | {"name": name})
        assert Workspace.objects.get(pk=workspace.pk).name == name


def test_a_reload_tries_again_after_an_error_on_the_form(owner_client, actor):
    path, url = "/w/default/webhooks/", "https://receiver.example/"
    in_the_way, _ = webhooks.create(actor, url, ["job.ended"])
    form = filled(owner_client, path, url=url, events="value.dry")
    assert "already has a webhook" in owner_client.post(path, form).text
    webhooks.delete(actor, in_the_way)
    assert secret_on(owner_client.post(path, form)) == secret_on(owner_client.post(path, form))


def test_a_refused_button_can_be_pressed_again(owner_client, owner, actor, workspace):
    form = filled(owner_client, "/w/default/members/")
    owner_client.post("/w/default/members/leave/", form)
    assert owner.memberships.exists()
    team.change_role(actor, member(workspace, "editor").memberships.get(), "owner")
    owner_client.post("/w/default/members/leave/", form)
    assert not owner.memberships.exists()


def test_a_repeat_waits_for_the_first_to_finish(transactional_db, owner_client, monkeypatch):
    create, waiting = services.create_workspace, Event()
    monkeypatch.setattr(services, "create_workspace", lambda *given: waiting.wait(60) and create(*given))
    wait = records.SubmissionRecord.wait_for_response
    monkeypatch.setattr(
        records.SubmissionRecord, "wait_for_response", lambda record: waiting.set() or wait(record)
    )
    form = filled(owner_client, "/workspaces/", name="Birds")

    def send(_):
        try:
            return owner_client.post("/workspaces/", form).headers["Location"]
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(send, range(2))) == ["/w/birds/"] * 2
    assert Workspace.objects.filter(name="Birds").count() == 1


def test_a_form_whose_process_died_is_not_done_again(owner_client, monkeypatch):
    form = filled(owner_client, "/workspaces/", name="Birds")
    owner_client.post("/workspaces/", form)
    Submission.objects.update(sealed_response="")
    monkeypatch.setattr(records, "WAIT_SECONDS", 0)
    assert owner_client.post("/workspaces/", form).status_code == 409
    assert Workspace.objects.filter(name="Birds").count() == 1


def test_old_responses_are_dropped(owner_client):
    Submission.objects.create(digest="old", created_at=timezone.now() - timedelta(days=2))
    owner_client.post("/workspaces/", filled(owner_client, "/workspaces/", name="Birds"))
    assert Submission.objects.get().digest != "old"
