import pytest
from django.core import mail
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from collection.models import Campaign, Task
from tests.collection.campaigning import (
    WARM_UP,
    WARM_UP_TABLE,
    assert_sound,
    crowd_of,
    distinct_name,
    edit,
    entity,
    hire,
    say,
    task_of,
)
from tests.conftest import run_jobs

TERMS = {"noun": "a film", "attribute": "decade", "target": {"1950s": 1, "1980s": 1}, "size": 4}
PAID = TERMS | {"reward": "0.10", "budget": "5", "check_share": 0}


@pytest.fixture
def campaign(api):
    made = Campaign.objects.get(pk=api.send("post", "/campaigns", PAID).json()["id"])
    made.path = f"/campaigns/{made.pk}"
    yield made
    assert_sound(made)


def keyless(path, body=None):
    return Client().post(f"/api{path}", body or {}, content_type="application/json")


def join(api, campaign, prolific_code="", **who):
    link = api.send("put", f"{campaign.path}/open-link", {"places": 5, "prolific_code": prolific_code}).json()
    version = Client().get(f"/api/join/{link['token']}").json()["version"]
    return keyless(f"/join/{link['token']}", {"version": version, **who}).json()


@pytest.mark.parametrize(
    ("change", "status", "field"),
    [
        ({"budjet": "5"}, 422, "budjet"),
        ({"reward": 0.1}, 422, "reward"),
        ({"reward": "0.105"}, 422, "reward"),
        ({"size": True}, 422, "size"),
        ({"target": {"a": 0}}, 400, "target"),
        ({"reward": "6"}, 400, "budget"),
    ],
)
def test_bad_terms_are_refused_by_field(api, change, status, field):
    for path in ("/campaigns", "/campaigns/preview"):
        refused = api.send("post", path, PAID | change)
        assert (refused.status_code, refused.json()["field"]) == (status, field)


def test_a_preview_stores_nothing(api):
    preview = api.send("post", "/campaigns/preview", PAID | {"size": 3.0}).json()
    assert preview == {"quotas": {"1950s": 2, "1980s": 1}, "cost": "0.30"}
    assert not Campaign.objects.exists()


def test_an_edit_changes_only_what_it_names(api, campaign):
    extras = {"keywords": {"1950s": "noir", "1980s": "VHS"}, "extra_fields": [{"name": "Director"}]}
    before = api.send("patch", campaign.path, extras).json()
    as_text = {"required": True, "kind": "text", "minimum": None, "maximum": None, "choices": []}
    assert (before["budget"], before["extra_fields"]) == ("5.00", [{"name": "Director", **as_text}])
    changes = {"target": {"1950s": 1, "2020s": 3}, "budget": None}
    attributes = [before["attributes"][0] | {"target": changes["target"], "values": ["1950s", "2020s"]}]
    expected = before | changes | {"keywords": {"1950s": "noir"}, "attributes": attributes}
    assert api.send("patch", campaign.path, changes).json() == expected


def test_progress_follows_answers_and_a_moved_share(api, campaign):
    say(hire(campaign), "Vertigo")
    progress = api.get(f"/api{campaign.path}/progress").json()
    assert (progress["collected"], progress["balance"]) == (1, 0.5)
    assert progress["kl_divergence"] == pytest.approx(0.1438, abs=1e-4)  # Of 1/2, 1/2 from 3/4, 1/4.
    moved = api.send("post", f"{campaign.path}/move-share", {"value": "1950s"}).json()
    assert moved["target"] == {"1950s": 1, "1980s": 3}


def test_a_worker_consents_answers_once_and_passes(campaign):
    own = f"/answer/{campaign.workers.create().token}"
    assert keyless(f"{own}/tasks").json()["wait"]["first"] == "consent"
    assert keyless(f"{own}/consent", {"version": "old"}).status_code == 400
    keyless(f"{own}/consent", {"version": Client().get(f"/api{own}").json()["version"]})
    task = keyless(f"{own}/tasks").json()["task"]
    answer = f"{own}/tasks/{task['id']}/answer", {"name": "Vertigo", "value": "1950s"}
    first, second = (keyless(*answer).json() for _ in range(2))
    assert (first["accepted"], second["accepted"], second["task"]) == (True, False, first["task"])
    part = Client().get(f"/api{own}")
    assert (part.json()["earned"], part.json()["task"]) == ("0.10", first["task"])
    assert part["Cache-Control"] == "no-store"
    assert not {"budget", "target", "spent"} & set(part.json()["campaign"])
    keyless(f"{own}/tasks/{first['task']['id']}/pass")
    assert Task.objects.get(pk=first["task"]["id"]).state == "passed"


def test_a_check_shows_the_entity_and_takes_a_verdict(api, campaign):
    author, checker = hire(campaign, 2)
    say(author, "Vertigo")
    vertigo = entity(campaign, "Vertigo")
    Task.objects.filter(pk=task_of(checker).pk).update(entity=vertigo)
    task = keyless(f"/answer/{checker.token}/tasks").json()["task"]
    assert task["check"] == {
        "id": vertigo.pk,
        "name": "Vertigo",
        "value": "1950s",
        "values": {"decade": "1950s"},
        "details": {},
    }
    keyless(f"/answer/{checker.token}/tasks/{task['id']}/verdict", {"right": False})
    assert api.get(f"/api/entities/{vertigo.pk}/verdicts").json() == {"right": 0, "wrong": 1, "unsure": 0}
    assert api.get(f"/api/entities/{vertigo.pk}").json()["confirmed"] == "disputed"


def test_a_waiting_worker_is_listed_and_freed_by_an_alternative_or_by_vouching(actor, api, campaign):
    edit(actor, campaign, size=40, check_share=0.3, budget=None)
    author, checker = hire(campaign, 2)
    for number in range(8):
        say(author, distinct_name(number))
    [waiting] = api.get(f"/api{campaign.path}/workers?waiting=true").json()["items"]
    assert waiting["id"] == author.pk
    task = keyless(f"/answer/{checker.token}/tasks").json()["task"]
    chosen = task["alternatives"][-1]["id"]
    keyless(f"/answer/{checker.token}/tasks/{task['id']}/verdict", {"right": True, "entity_id": chosen})
    listed = api.get(f"/api{campaign.path}/entities").json()["items"]
    assert [each["id"] for each in listed if each["confirmed"] == "checked"] == [chosen]
    vouched = api.post(f"/api/workers/{author.pk}/vouch").json()
    assert (vouched["vouched"], vouched["at_limit"]) == (True, False)


def test_the_warm_up_hides_its_values_and_screens(api, campaign):
    table = SimpleUploadedFile("known.csv", WARM_UP_TABLE.encode())
    api.post(f"/api{campaign.path}/known-names", {"file": table, "warm_up": "true"})
    run_jobs()
    part = join(api, campaign)
    ids = {question.pop("name"): question for question in part["warm_up"]["questions"]}
    assert set(ids["Brazil"]) == {"id"}

    def attempt(number, value):
        labels = [ids[name] | {"value": given} for name, given in (WARM_UP | {"Brazil": value}).items()]
        return keyless(f"/answer/{part['token']}/warm-up", {"attempt": number, "labels": labels}).json()

    assert attempt(0, "1950s")["warm_up"]["attempt"] == 1
    assert attempt(1, "1980s")["warm_up"] is None
    assert keyless(f"/answer/{part['token']}/tasks").json()["task"]


def test_a_prolific_worker_earns_the_code_and_is_paid_apart(api, campaign):
    part = join(api, campaign, "DONE1", prolific_id="abc1", prolific_session="s")
    own = f"/answer/{part['token']}"
    turn = keyless(f"{own}/tasks").json()
    assert part["completion_code"] is turn["completion_code"] is None
    turn = keyless(f"{own}/tasks/{turn['task']['id']}/answer", {"name": "Vertigo", "value": "1950s"}).json()
    assert turn["completion_code"] == "DONE1"
    spending = api.get(f"/api{campaign.path}/spending").json()
    assert (spending["reserved"], spending["owed"]) == ("0.10", {"plain": "0.00", "prolific": "0.10"})
    payout = api.send("post", f"{campaign.path}/payouts", {"kind": "prolific"}).json()
    assert api.get(f"/api/payouts/{payout['id']}/export").getvalue() == b"abc1,0.10\n"


def test_a_revoked_link_can_still_opt_out_by_its_other_token(api, campaign):
    worker = hire(campaign)
    token = api.post(f"/api/workers/{worker.pk}/revoke").json()["token"]
    assert keyless(f"/answer/{worker.token}/opt-out").status_code == 404
    assert keyless(f"/answer/{worker.stop_token}/tasks").status_code == 404
    assert keyless(f"/answer/{worker.stop_token}/opt-out").status_code == 204
    assert keyless(f"/answer/{token}/tasks").status_code == 403


def test_curation_moves_entities_and_money(api, campaign):
    first, second = hire(campaign, 2)
    say(first, "Vertigo"), say(second, "Vertigo", "1980s")
    (review,) = api.get(f"/api{campaign.path}/reviews").json()["items"]
    api.send("post", f"/reviews/{review['id']}/resolve", {"same": False})
    one, other = (each["id"] for each in api.get(f"/api{campaign.path}/entities").json()["items"])
    assert api.send("post", f"/entities/{other}/merge", {"into_id": one}).json()["merged_into_id"] == one
    assert api.get(f"/api{campaign.path}/answers?entity_id={one}").json()["count"] == 2
    assert api.post(f"/api/entities/{other}/separate").json()["state"] == "collected"
    assert api.send("put", f"/entities/{other}/value", {"value": "1950s"}).json()["value"] == "1950s"
    assert api.post(f"/api/entities/{other}/reject").json()["state"] == "rejected"
    entries = api.get(f"/api{campaign.path}/ledger").json()["items"]
    assert [entry["amount"] for entry in entries] == ["0.10", "0.10", "-0.10", "0.10", "-0.10"]


def test_invitations_go_once_and_only_to_those_confirmed(api, workspace, settings):
    settings.MUSTER_URL, settings.MUSTER_CAN_MAIL = "https://muster.example", True
    crowd = crowd_of(workspace, 2, email="p{}@people.example")
    made = api.send("post", "/campaigns", TERMS | {"crowd_id": crowd.pk}).json()
    path, draft = f"/campaigns/{made['id']}/invitations", {"channel": "email", "note": "Do come."}
    preview = api.send("post", f"{path}/preview", draft).json()
    assert len(preview["workers"]) == 2
    confirmed = draft | {"worker_ids": [preview["workers"][0]["id"]]}
    assert [api.send("post", path, confirmed).status_code for _ in range(2)] == [202, 400]
    run_jobs()
    assert [(letter.to, letter.body) for letter in mail.outbox] == [(["p0@people.example"], preview["text"])]
    assert [each["state"] for each in api.get(f"/api{path}").json()["items"]] == ["sent"]


def test_a_program_is_asked_about_a_near_name_and_the_requester_settles_and_corrects(api, campaign):
    worker = hire(campaign)
    say(hire(campaign), "Kittywake")
    own = f"/answer/{worker.token}"
    task = keyless(f"{own}/tasks").json()["task"]
    reply = keyless(f"{own}/tasks/{task['id']}/answer", {"name": "Kittiwake", "value": "1950s"}).json()
    (lookalike,) = reply["question"]["lookalikes"]
    assert (lookalike["name"], lookalike["value"]) == ("Kittywake", "1950s")
    keyless(f"{own}/entities/{reply['question']['entity_id']}/compare", {"same_as": None})
    (review,) = api.get(f"/api{campaign.path}/reviews").json()["items"]
    assert review["worker_says_different"]
    decide = f"{campaign.path}/reviews/resolve"
    assert api.send("post", decide, {"same": [review["id"]], "different": [review["id"]]}).status_code == 400
    assert api.send("post", decide, {"same": [review["id"], 10**30]}).json() == {"decided": 1}
    for name, shown in [("Kittiwake", "Kittiwake"), (None, "Kittywake")]:
        assert api.send("patch", f"/entities/{lookalike['id']}", {"name": name}).json()["name"] == shown
