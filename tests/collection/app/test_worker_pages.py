import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from collection.estimation import Tally
from collection.models import Worker
from collection.services.campaigns import campaigns
from collection.services.curating import known
from collection.services.workers import workers
from collection.services.working import consent
from tests.collection.campaigning import WARM_UP, crowd_of, edit, fresh, hire, named, start, task_of
from tests.conftest import run_jobs


@pytest.fixture
def campaign(actor):
    return start(actor, crowd_of(actor.workspace, 1))


def hidden(response):
    return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', response.text))


def agree(client, path, **extra):
    return client.post(path, {"action": "agree", **hidden(client.get(path))}, **extra)


def test_pages_set_no_cookie_leak_no_link_and_a_get_changes_nothing(client, campaign):
    worker = campaign.workers.get()
    with CaptureQueriesContext(connection) as queries:
        responses = [
            visit(path) for visit in (client.get, client.head) for path in (worker.path, worker.stop_path)
        ]
    assert all(query["sql"].startswith("SELECT") for query in queries)
    for response in [*responses, agree(client, worker.path)]:
        assert response.status_code == 200
        assert not response.cookies
        assert response["Referrer-Policy"] == "no-referrer"
        assert response["Cache-Control"] == ("no-store" if response in responses else "private, no-cache")
        assert (response["X-Frame-Options"], response["X-Content-Type-Options"]) == ("DENY", "nosniff")
        assert "default-src 'none'" in response["Content-Security-Policy"]
    assert client.get(worker.path.rstrip("/")).url == worker.path


def test_consent_comes_first_and_is_recorded_with_the_text_shown(actor, client, campaign):
    worker = campaign.workers.get()
    outdated = client.post(worker.path)
    assert "Before you start" in outdated.text
    assert not worker.tasks.exists()
    edit(actor, campaign, noun="a musical")
    assert "terms changed" in client.post(worker.path, {"action": "agree", **hidden(outdated)}).text
    assert "Name a musical" in agree(client, worker.path).text
    assert worker.consents.get().text == consent.text_for(fresh(campaign))


def test_an_error_keeps_what_was_typed_as_text(client, campaign):
    worker = hire(campaign)
    sent = {"action": "answer", "task": task_of(worker).pk, "name": '"><b>Up', "value": "<i>"}
    response = client.post(worker.path, sent)
    assert response.status_code == 400
    assert 'value="&quot;&gt;&lt;b&gt;Up"' in response.text
    assert "“&lt;i&gt;” is not one of the choices" in response.text


@pytest.mark.parametrize(("task", "status"), [("", 400), ("x", 400), ("9" * 30, 404), ("-1", 404)])
def test_an_answer_with_a_bad_task_id_is_refused(client, campaign, task, status):
    sent = {"action": "answer", "task": task, "name": "Up", "value": "1950s"}
    assert client.post(hire(campaign).path, sent).status_code == status
    assert not named(campaign)


def test_a_revoked_link_stops_working_but_its_opt_out_does_not(actor, client, campaign):
    worker = campaign.workers.get()
    workers.revoke(actor, worker)
    assert client.post(worker.path).status_code == 404
    assert "You have opted out" in client.post(worker.stop_path).text
    assert fresh(worker.person).opted_out
    assert "opted out" in client.post(fresh(worker).path).text


@pytest.mark.parametrize(
    ("tries", "state", "then"),
    [
        (["right"], "active", "Name a film"),
        (["wrong", "right"], "active", "Name a film"),
        (["blank", "wrong"], "unqualified", "did not work out"),
    ],
)
def test_the_warm_up_gives_two_tries(actor, client, campaign, tries, state, then):
    known.load(actor, campaign, WARM_UP.items(), qualify=True)
    run_jobs()
    worker = campaign.workers.get()
    page = agree(client, worker.path)
    for manner in tries:
        assert "warm-up" in page.text
        labels = {
            f"label.{each.pk}": {"right": WARM_UP[each.name], "wrong": "1950s", "blank": ""}[manner]
            for each in campaign.entities.all()
        }
        sent = {"action": "qualify", **hidden(page), **labels}
        client.post(worker.path, sent)
        page = client.post(worker.path, sent)  # A refresh must not use up the second try.
    assert (fresh(worker).state, then in page.text) == (state, True)
    assert Tally.from_json(fresh(worker).tally).labels.total() == (len(WARM_UP) if state == "active" else 0)


def test_people_behind_one_address_can_both_join_until_the_places_are_taken(actor, client, campaign):
    campaigns.set_open_link(actor, campaign, places=2)
    link = fresh(campaign).open_link
    first, second, third = (agree(client, link) for _ in range(3))
    assert first.url != second.url
    assert "places have been taken" in third.text
    campaigns.set_open_link(actor, campaign, places=0)
    assert client.get(link).status_code == 404
    assert "Name a film" in client.post(first.url).text


def test_one_address_cannot_take_every_place(actor, client, campaign, monkeypatch):
    monkeypatch.setattr(consent, "JOINS_AN_HOUR", 1)
    campaigns.set_open_link(actor, campaign, places=10)
    link = fresh(campaign).open_link
    joins = [
        agree(client, link, REMOTE_ADDR=address).status_code
        for address in ("192.0.2.1", "192.0.2.1", "192.0.2.2")
    ]
    assert joins == [302, 400, 302]


def test_prolific_workers_come_with_an_id_and_leave_with_the_code(actor, client, campaign):
    campaigns.set_open_link(actor, campaign, places=5, prolific_code="C0DE")
    base = fresh(campaign).open_link.partition("?")[0]
    assert "id is missing" in agree(client, fresh(campaign).open_link).text
    link = f"{base}?PROLIFIC_PID=abc123&STUDY_ID=s&SESSION_ID=one"
    path = agree(client, link).url
    assert agree(client, link).url == path
    assert "already taken part" in agree(client, link.replace("=one", "=two")).text
    page = client.post(path)
    assert "C0DE" not in page.text
    while "task" in hidden(page):
        page = client.post(path, {"action": "pass", **hidden(page)})
    assert "https://app.prolific.com/submissions/complete?cc=C0DE" in page.text
    assert Worker.objects.get(prolific_id="abc123").origin == "prolific"
