from decimal import Decimal

import pytest
from django.core.exceptions import PermissionDenied
from django.http import Http404

from collection.models import Campaign, Task
from collection.services.campaigns import attributes, campaigns, monitoring, outlook
from collection.services.curating import curation
from collection.services.working import answering
from collection.statuses import Wait
from muster.errors import MusterError
from muster.webhooks.models import Webhook
from muster.workspaces.access import actor_for
from tests.collection.campaigning import (
    TEN_CENTS,
    assert_sound,
    crowd_of,
    distinct_name,
    edit,
    entity,
    fresh,
    hire,
    named,
    say,
    start,
    task_of,
)


def quotas(campaign):
    return dict(campaign.values.values_list("name", "quota"))


def test_each_person_in_the_crowd_gets_a_link_of_their_own(actor):
    campaign = start(actor, crowd_of(actor.workspace, 3))
    assert len({worker.link for worker in campaign.workers.all()}) == 3
    assert {worker.chosen_for for worker in campaign.workers.all()} == {"westerns"}


@pytest.mark.parametrize(
    ("terms", "field"),
    [
        ({"target": {"a": 0}}, "target"),
        ({"target": {"a": -1, "b": 2}}, "target"),
        ({"target": {"a": float("nan")}}, "target"),
        ({"target": {"a": 1, "A": 1}}, "target"),
        ({"target": {"a\nb": 1}}, "target"),
        ({"size": 1}, "size"),
        ({"size": 10**7}, "size"),
        ({"noun": " "}, "noun"),
        ({"policy": "best"}, "policy"),
        ({"reward": Decimal("0.001")}, "reward"),
        ({"reward": Decimal(2), "budget": Decimal(1)}, "budget"),
        ({"keywords": {"1990s": "grunge"}}, "keywords"),
    ],
)
def test_terms_that_make_no_sense_change_nothing(actor, terms, field):
    with pytest.raises(MusterError) as refusal:
        start(actor, **terms)
    assert refusal.value.field == field
    assert not Campaign.objects.exists()


def test_lowering_the_target_finishes_the_work_and_raising_it_resumes(actor):
    campaign = start(actor, size=10)
    worker = hire(campaign)
    for name, value in [("Vertigo", "1950s"), ("Giant", "1950s"), ("Aliens", "1980s")]:
        say(worker, name, value)
    edit(actor, campaign, size=2)
    assert (fresh(campaign).state, named(campaign)) == ("complete", ["Aliens", "Vertigo"])
    edit(actor, campaign, size=4)
    assert (fresh(campaign).state, len(named(campaign))) == ("running", 3)
    assert_sound(campaign)


def test_a_value_that_leaves_the_target_keeps_its_entities_as_spares(actor):
    campaign = start(actor)
    say(hire(campaign), "Vertigo")
    edit(actor, campaign, target={"1980S": 1, "1990s": 3})
    assert quotas(campaign) == {"1980S": 1, "1990s": 3, "1950s": 0}
    assert named(campaign, "spare") == ["Vertigo"]


def test_the_budget_cannot_fall_below_what_is_promised(actor):
    campaign = start(actor, reward=TEN_CENTS)
    say(hire(campaign), "Vertigo")
    with pytest.raises(MusterError, match=r"0\.20 USD is already spent or promised"):
        edit(actor, campaign, budget=TEN_CENTS)


def test_a_dry_value_is_flagged_and_announced_and_its_share_can_move(actor):
    Webhook.objects.create(
        workspace=actor.workspace, url="https://hooks.example/", events=["value.dry", "campaign.completed"]
    )
    campaign = start(actor, size=40, cap=40)
    crowd = hire(campaign, 5)
    for number in range(20):
        say(crowd[number % 5], distinct_name(number), "1980s")
    assert outlook.outlook(fresh(campaign), monitoring.progress(campaign)).forecast.values["1950s"].room == 20
    for worker in crowd:
        while isinstance(task := task_of(worker), Task):
            answering.pass_task(worker, task.pk)
    assert [value.name for value in campaign.values.filter(dry=True)] == ["1950s"]
    assert actor.workspace.jobs.count() == 1

    attributes.move_share(actor, campaign, "1950s")
    assert quotas(campaign) == {"1950s": 0, "1980s": 40}
    edit(actor, campaign, size=20)
    assert actor.workspace.jobs.count() == 2
    assert_sound(campaign)


def test_pausing_stops_new_tasks_until_it_is_resumed(actor):
    campaign = start(actor)
    worker = hire(campaign)
    campaigns.set_state(actor, campaign, "paused")
    assert task_of(worker) is Wait.PAUSED
    campaigns.set_state(actor, campaign, "running")
    assert isinstance(task_of(worker), Task)


def test_a_campaign_can_be_deleted_unless_it_has_a_ledger(actor):
    free, paid = start(actor), start(actor, reward=TEN_CENTS)
    for campaign in (free, paid):
        say(hire(campaign), "Vertigo")
    campaigns.delete(actor, free)
    with pytest.raises(MusterError, match="ledger"):
        campaigns.delete(actor, paid)
    assert list(Campaign.objects.all()) == [paid]


def test_services_refuse_viewers_and_other_workspaces(actor, viewer, outsider):
    campaign = start(actor)
    say(hire(campaign), "Vertigo")
    with pytest.raises(PermissionDenied):
        curation.reject(actor_for(viewer, actor.workspace.slug), entity(campaign, "Vertigo"))
    with pytest.raises(Http404):
        curation.reject(actor_for(outsider, "elsewhere"), entity(campaign, "Vertigo"))


@pytest.mark.parametrize(("title", "after"), [("", "Name a musical, by decade"), ("Our films", "Our films")])
def test_an_automatic_title_follows_the_noun(actor, owner_client, title, after):
    campaign = start(actor, title=title)
    path = f"{campaign.get_absolute_url()}edit/"
    shown = owner_client.get(path).context["form"].initial
    sent = {"title": shown["title"], "attribute": "decade", "target": "1950s\n1980s", "size": 4}
    owner_client.post(path, sent | {"noun": "a musical"})
    assert fresh(campaign).title == after
    edit(actor, campaign, attribute="era")
    assert fresh(campaign).title == after.replace("decade", "era")
