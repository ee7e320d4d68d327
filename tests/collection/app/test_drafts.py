"""Drafts, trials and the public page."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.db import connection
from django.urls import reverse

from collection.models import Campaign, LedgerEntry, Worker
from collection.services.campaigns import campaigns, public
from collection.services.curating import known
from collection.statuses import Wait
from muster.errors import MusterError
from muster.webhooks import services as webhooks
from muster.workspaces.access import Actor
from muster.workspaces.services import create_workspace
from tests.collection.app.test_attributes import DECADE, DIRECTOR, GENRE
from tests.collection.app.test_invitations import send
from tests.collection.campaigning import (
    TEN_CENTS,
    WARM_UP,
    add_listed,
    edit,
    fresh,
    hire,
    say,
    start,
    task_of,
    trial_worker,
)
from tests.conftest import run_jobs
from tests.muster.api.conftest import api, api_as  # noqa: F401

TERMS = {"noun": "a bird", "attribute": "habitat", "target": {"Marsh": 1}, "size": 2}


def test_nobody_can_answer_a_draft_or_be_invited_to_it(actor, client, settings):
    settings.MUSTER_URL, settings.MUSTER_CAN_MAIL = "https://muster.example", True
    campaign = start(actor, draft=True)
    [ana] = add_listed(actor, campaign, "ana@x.example")
    campaigns.set_open_link(actor, campaign, places=5)
    for path in (ana.path, fresh(campaign).open_link):
        assert "has not opened yet" in client.get(path).text
    assert task_of(hire(campaign)) is Wait.NOT_STARTED
    with pytest.raises(MusterError, match="still a draft"):
        send(actor, campaign)
    campaigns.set_state(actor, campaign, "running")
    assert send(actor, campaign) == ["sent"]


def test_the_api_runs_a_campaign_at_once_unless_a_draft_is_asked_for(api):  # noqa: F811
    assert api.send("post", "/campaigns", TERMS).json()["state"] == "running"
    made = api.send("post", "/campaigns", TERMS | {"draft": True, "closes_on": "2999-01-31"}).json()
    assert (made["state"], made["closes_at"][:16]) == ("draft", "2999-01-31T23:59")
    token = api.send("post", f"/campaigns/{made['id']}/trial").json()["token"]
    assert api.get(f"/api/answer/{token}").json()["campaign"]["state"] == "running"
    assert api.get("/api/campaigns").json()["count"] == 2
    assert (
        api.send("put", f"/campaigns/{made['id']}/state", {"state": "running"}).json()["state"] == "running"
    )


def test_a_trial_can_fill_the_list_and_leaves_no_mark_on_the_campaign(actor, owner_client):
    webhooks.create(actor, "https://receiver.example/in", ["campaign.completed", "value.dry"])
    campaign = start(actor, draft=True, size=2, reward=TEN_CENTS, budget=2 * TEN_CENTS)
    worker = trial_worker(actor, campaign)
    say(worker, "Vertigo")
    assert say(worker, "Tron", "1980s").next is Wait.COMPLETE
    assert "This is a trial" in owner_client.get(worker.path).text
    assert owner_client.get(worker.campaign.get_absolute_url()).status_code == 404
    assert not actor.workspace.jobs.filter(kind=webhooks.DELIVER).exists()
    assert (fresh(campaign).spent, campaign.workers.count(), campaign.entities.count()) == (0, 0, 0)
    campaigns.set_state(actor, campaign, "running")
    assert say(hire(campaign), "Vertigo").accepted


def test_a_new_trial_has_the_present_terms_and_the_warm_up_under_the_same_link(actor):
    campaign = start(actor, draft=True, reward=TEN_CENTS)
    say(first := trial_worker(actor, campaign), "Rashomon")
    edit(actor, campaign, noun="a western")
    known.load(actor, campaign, WARM_UP.items(), qualify=True)
    run_jobs()
    second = trial_worker(actor, campaign)
    assert (second.token, second.campaign.noun) == (first.token, "a western")
    assert second.campaign.entities.filter(in_qualification=True).count() == len(WARM_UP)
    assert task_of(second) is Wait.WARM_UP_FIRST
    assert not LedgerEntry.objects.exists()


def test_several_attributes_in_a_trial_and_on_the_public_page_which_shows_no_written_in_value(actor):
    campaign = start(actor, attributes=[DECADE, GENRE, DIRECTOR])
    values = {"decade": "1980s", "genre": "horror", "director": "Cameron"}
    known.load(actor, campaign, [("Aliens", values)])
    run_jobs()
    given = {"decade": "1958", "genre": "horror", "director": "Hitchcock"}
    assert say(hire(campaign), "Vertigo", given).accepted
    worker = trial_worker(actor, campaign)
    assert say(worker, "Vertigo", given).accepted
    assert "already have" in say(worker, "Aliens", values | {"decade": "1986"}).receipt
    public.set_public(actor, campaign, is_public=True)
    shown = public.progress(fresh(campaign).public_token).values
    assert {each.name: each.collected for each in shown} == {"1950s": 1, "1980s": 0, "comedy": 0, "horror": 1}


def test_a_trials_earnings_do_not_keep_a_campaign_or_a_workspace_from_being_deleted(owner):
    actor = Actor.operator(create_workspace(owner, "Club"))
    first, second = (start(actor, draft=True, reward=TEN_CENTS) for _ in range(2))
    for campaign in (first, second):
        say(trial_worker(actor, campaign), "Vertigo")
    campaigns.delete(actor, first)
    campaigns.on_workspace_deletion(actor.workspace, even_if_owing=False)
    assert list(Campaign.objects.all()) == [second]


def test_the_public_page_shows_counts_and_the_open_link_and_nothing_of_workers(actor, client):
    campaign = start(actor)
    [ana] = add_listed(actor, campaign, "Ana García ana@x.example")
    Worker.objects.update(consented=True)
    say(ana, "Vertigo")
    campaigns.set_open_link(actor, campaign, places=1)
    public.set_public(actor, campaign, is_public=True)
    campaign = fresh(campaign)
    path = reverse("worker:public", args=[campaign.public_token])
    page, data = client.get(path), client.get(f"/api{path.rstrip('/')}")
    assert "Collected: 1 of 4" in page.text
    assert (data.json()["collected"], page.cookies) == (1, {})
    for text in (page.text, data.text):
        assert campaign.open_link in text
        assert not any(private in text for private in ("García", "ana@", ana.token, ana.pseudonym, "Vertigo"))
    hire(campaign, origin=Worker.Origin.OPEN)
    assert campaign.open_token not in client.get(path).text
    public.set_public(actor, campaign, is_public=False)
    assert client.get(path).status_code == 404


def test_migrating_back_does_not_make_a_trial_a_real_campaign(actor):
    campaign = start(actor, reward=TEN_CENTS)
    for worker in (hire(campaign), trial_worker(actor, campaign)):
        say(worker, "Vertigo")
    migration = import_module("collection.migrations.0020_discard_trials_going_back")
    migration.discard_trials(None, SimpleNamespace(connection=connection))
    assert (list(actor.workspace.campaigns.all()), campaign.ledger.count()) == ([campaign], 1)
