"""Campaigns with several attributes, with bins and with write-ins."""

import json
import random
from dataclasses import replace
from itertools import product

import pytest
from django.core.management import call_command
from django.utils import translation

from collection.models import Task
from collection.services.campaigns import attributes, exports, monitoring
from collection.services.campaigns.terms import AttributeTerms
from collection.services.curating import curation, known
from collection.services.working import answering
from collection.statuses import Wait
from muster.api import keys
from muster.errors import MusterError
from tests.collection.campaigning import (
    TEN_CENTS,
    assert_sound,
    distinct_name,
    edit,
    entity,
    fresh,
    hire,
    named,
    say,
    start,
    task_of,
    trial_worker,
)
from tests.conftest import run_jobs

DECADE = AttributeTerms("decade", {"1950s": 1, "1980s": 1}, "number", "Year")
GENRE = AttributeTerms("genre", {"comedy": 1, "horror": 1})
DIRECTOR = AttributeTerms("director", kind="open", limit=1)


def film(year, genre):
    return {"decade": str(year), "genre": genre}


def test_a_spare_is_swapped_in_when_that_fills_the_list_and_nobody_loses_credit(actor):
    campaign = start(actor, attributes=[DECADE, GENRE], size=2, reward=TEN_CENTS)
    first, second, third = hire(campaign, 3)
    early = task_of(second)
    say(first, "Harvey", film(1950, "comedy"))
    say(second, "Them", film(1954, "horror"), task=early)
    assert (named(campaign), named(campaign, "spare")) == (["Harvey"], ["Them"])
    campaign.tasks.filter(state="open").update(state="lapsed")
    assert "1980s" in task_of(third).asked_for
    assert "is on the list" in say(third, "Airplane", film(1980, "comedy")).receipt
    assert (named(campaign), named(campaign, "spare")) == (["Airplane", "Them"], ["Harvey"])
    assert [fresh(each).earned for each in (first, second, third)] == [TEN_CENTS] * 3
    assert fresh(campaign).state == "complete"
    assert_sound(campaign)


def test_crossed_attributes_need_every_combination(actor):
    campaign = start(actor, attributes=[DECADE, GENRE], crossed=True)
    worker = hire(campaign)
    for number, values in enumerate([film(1950, "comedy"), film(1980, "horror")] * 2):
        say(worker, distinct_name(number), values)
    assert len(named(campaign)) == 2
    edit(actor, campaign, crossed=False)
    assert (len(named(campaign)), campaign.state) == (4, "complete")


@pytest.mark.parametrize("policy", ["steer", "quota", "crowddec"])
@pytest.mark.parametrize(
    "more", [[], [AttributeTerms("length", {"short": 1, "long": 1})], [replace(DIRECTOR, limit=2)]]
)
def test_simulated_workers_fill_the_list(actor, policy, more):
    campaign = start(
        actor, attributes=[*more, DECADE, GENRE], size=8, policy=policy, cap=200, reward=TEN_CENTS
    )
    rng, crowd = random.Random(0), hire(campaign, 2)
    for number in range(200):
        task = task_of(worker := crowd[number % 2])
        if task is Wait.COMPLETE:
            break
        if isinstance(task, Task):
            asked = task.campaign.scheme.asked(task.values)
            values = {
                each.name: rng.choice(asked[each.name] or list(each.target) or "abcde")
                for each in [*more, DECADE, GENRE]
            }
            say(worker, distinct_name(number), values | {"decade": values["decade"][:4]}, task)
    assert fresh(campaign).state == "complete"
    assert_sound(campaign)


def test_the_decade_follows_the_year_and_neither_votes_nor_corrections_part_them(actor):
    campaign = start(actor, attributes=[DECADE], size=20)
    first, *others = hire(campaign, 3)
    tasks = [task_of(worker) for worker in others]
    for year, cause in [
        ("banana", "not a number"),
        ("2017", "none of the ranges"),
        ("1950s", "not a number"),
    ]:
        with pytest.raises(MusterError, match=cause):
            say(first, "Vertigo", year)
    say(first, "Vertigo", "1981")
    for worker, task, year in zip(others, tasks, ["1958", "1957"], strict=True):
        say(worker, "Vertigo", year, task)
    curation.resolve_many(actor, campaign, dict.fromkeys(campaign.reviews.values_list("pk", flat=True), True))
    vertigo = campaign.entities.get(state="collected")
    assert (vertigo.values, vertigo.details) == ({"decade": "1950s"}, {"Year": "1958"})
    for typed, decade, year in [
        ("1984", "1980s", "1984"),
        ("1950s", "1950s", "1958"),
        (None, "1950s", "1958"),
    ]:
        curation.overrule(actor, vertigo, typed)
        assert (fresh(vertigo).values, fresh(vertigo).details) == ({"decade": decade}, {"Year": year})


def test_a_renamed_bin_keeps_its_range_and_a_used_one_cannot_be_overlapped(actor):
    campaign = start(actor, attributes=[DECADE])
    attributes.rename_value(actor, campaign, "1950s", "Fifties")
    edit(actor, campaign, size=6)
    say(hire(campaign), "Vertigo", "1958")
    assert entity(campaign, "Vertigo").values == {"decade": "Fifties"}
    with pytest.raises(MusterError, match="overlap"):
        edit(actor, campaign, target={"1940 to 1969": 1, "1980s": 1})
    with pytest.raises(MusterError, match="another range"):
        attributes.rename_value(actor, campaign, "Fifties", "1940 to 1959")
    attributes.rename_value(actor, campaign, "1980s", "1980 to 1989")
    tester = trial_worker(actor, campaign)
    say(tester, "Harvey", "1950")
    assert entity(tester.campaign, "Harvey").values == {"decade": "Fifties"}


def test_a_number_on_the_end_of_its_range_is_kept_when_the_next_range_is_added(actor):
    campaign = start(actor, attributes=[AttributeTerms("price", {"10-20": 1}, "number", "Euros")])
    say(hire(campaign), "Soup", "20")
    edit(actor, campaign, target={"10-20": 1, "20-30": 1})
    curation.correct(actor, entity(campaign, "Soup"), {"name": "Onion soup"})
    assert entity(campaign, "Onion soup").details == {"Euros": "20"}


def test_moving_a_share_does_not_push_entities_out_of_a_crossed_list(actor):
    campaign = start(actor, attributes=[DECADE, GENRE], size=8, crossed=True)
    worker = hire(campaign)
    for name in ("Harvey", "Sabrina"):
        say(worker, name, film(1950, "comedy"))
    with pytest.raises(MusterError, match="push some of its entities out"):
        attributes.move_share(actor, campaign, "1950s")
    assert named(campaign) == ["Harvey", "Sabrina"]
    attributes.move_share(actor, campaign, "1980s")
    assert [value.quota for value in fresh(campaign).scheme.attributes[0].values] == [8, 0]


def test_a_point_that_may_mark_thousands_is_refused_where_decimals_have_a_comma(actor):
    height = AttributeTerms("height", {"under 1000": 1, "1000+": 1}, "number", "Metres")
    area = {"name": "Area", "kind": "number", "required": False}
    worker = hire(campaign := start(actor, attributes=[height], language="de", extra_fields=[area]))
    with translation.override("de"):
        with pytest.raises(MusterError, match="Tausender"):
            say(worker, "Feldberg", "1.493")
        with pytest.raises(MusterError, match="Tausender"):
            say(worker, "Feldberg", "1493", Area="4.226")
        say(worker, "Feldberg", "1493")
    assert entity(campaign, "Feldberg").values == {"height": "1000+"}


def test_a_suggestion_takes_over_the_write_in_that_is_spelled_like_it(actor):
    campaign = start(actor, attributes=[DIRECTOR])
    say(hire(campaign), "Volver", "almodovar")
    edit(actor, campaign, attributes=[replace(DIRECTOR, target={"Almodóvar": 1})])
    [row] = monitoring.write_ins(fresh(campaign))
    assert (row.name, row.collected, row.promoted) == ("Almodóvar", 1, True)


def test_a_write_in_spelled_nearly_like_a_choice_leaves_both_within_reach(actor):
    campaign = start(actor, attributes=[GENRE, DIRECTOR])
    say(hire(campaign), "Them", {"genre": "horror", "director": "Horror!"})
    attributes.rename_value(actor, campaign, "horror", "scary")
    assert entity(campaign, "Them").values == {"genre": "scary", "director": "Horror!"}


def test_the_nearest_list_is_complete_even_if_the_solver_cannot_find_it_again(actor, monkeypatch):
    campaign = start(actor, attributes=[DECADE, GENRE])
    worker = hire(campaign)
    for number in range(4):
        say(worker, distinct_name(number), film(1980, "horror"))
    monkeypatch.setattr("collection.target.target.largest_list", lambda mix, found, listed: listed)
    attributes.accept_nearest(actor, campaign)
    monkeypatch.undo()
    assert (fresh(campaign).state, len(named(campaign))) == ("complete", 4)
    assert_sound(campaign)


def test_write_ins_share_a_limit_once_merged_and_are_suggested_once_promoted(actor, client):
    campaign = start(actor, attributes=[DIRECTOR], size=5)
    worker = hire(campaign)
    for name, director in [("Vertigo", "Hitchcock"), ("Rope", "HITCHCOCK."), ("Psycho", "Alfred Hitchcock")]:
        say(worker, name, director)
    assert (named(campaign), named(campaign, "spare")) == (["Psycho", "Vertigo"], ["Rope"])
    assert "We have enough whose director is Hitchcock or Alfred Hitchcock" in client.get(worker.path).text
    attributes.merge_write_in(actor, campaign, "Hitchcock", "Alfred Hitchcock")
    say(worker, "Marnie", "hitchcock")
    say(worker, "Jaws", "Spielberg")
    assert named(campaign) == ["Jaws", "Vertigo"]
    assert [(each.name, each.collected, each.spare) for each in monitoring.write_ins(fresh(campaign))] == [
        ("Alfred Hitchcock", 1, 3),
        ("Spielberg", 1, 0),
    ]
    attributes.promote_write_in(actor, campaign, "Spielberg")
    edit(actor, campaign, attributes=[replace(DIRECTOR, target={"Spielberg": 1}, limit=2)])
    page = client.post(hire(campaign).path).text
    assert ('<option value="Spielberg">' in page, '<option value="Alfred' in page) == (True, False)
    assert_sound(campaign)


def test_a_stalled_list_names_its_obstacle_and_offers_the_nearest_list(actor, owner_client):
    campaign = start(actor, attributes=[DECADE, GENRE])
    worker = hire(campaign)
    for number, values in enumerate([film(1950, "comedy"), *[film(1980, "horror")] * 3]):
        say(worker, distinct_name(number), values)
    while isinstance(task := task_of(worker), Task):
        answering.pass_task(worker, task.pk)
    page = owner_client.get(f"{campaign.get_absolute_url()}outlook/")
    assert page.context["obstacles"] == ["1950s / comedy"]
    assert "1 in place of 2 for 1950s" in page.text
    owner_client.post(f"{campaign.get_absolute_url()}nearest-list/")
    assert (fresh(campaign).state, len(named(campaign))) == ("complete", 4)
    assert_sound(campaign)


def test_attributes_can_change_only_until_the_first_task(actor):
    campaign = start(actor)
    edit(actor, campaign, attributes=[GENRE, DECADE])
    say(hire(campaign), "Vertigo", film(1958, "horror"))
    for changed in [[GENRE], [DECADE, GENRE], [GENRE, DECADE, DIRECTOR]]:
        with pytest.raises(MusterError, match="Once a campaign has begun"):
            edit(actor, campaign, attributes=changed)
    edit(actor, campaign, attributes=[replace(GENRE, name="kind"), DECADE])
    assert entity(campaign, "Vertigo").values == {"kind": "horror", "decade": "1950s"}


def test_values_of_one_name_in_two_attributes_stay_apart(actor):
    both = [AttributeTerms(name, {"Other": 1, name.title(): 1}) for name in ("origin", "setting")]
    campaign = start(actor, attributes=both)
    say(hire(campaign), "Vertigo", {"origin": "other", "setting": "Setting"})
    with pytest.raises(MusterError, match="“origin: Other” or “setting: Other”"):
        attributes.rename_value(actor, campaign, "Other", "Elsewhere")
    attributes.rename_value(actor, campaign, "origin: Other", "Elsewhere")
    counts = {value.label: value.collected for value in monitoring.progress(fresh(campaign)).values}
    assert counts == {"Elsewhere": 1, "Origin": 0, "Other": 0, "Setting": 1}


def test_exports_have_a_column_for_each_attribute_and_the_log_replays(actor, owner_client, tmp_path, capsys):
    campaign = start(actor, attributes=[DECADE, GENRE])
    worker = hire(campaign)
    for number, values in enumerate(product([1950, 1980], GENRE.target)):
        say(worker, distinct_name(number), film(*values))
    header, rows = exports.entities(fresh(campaign))
    assert (header[:4], next(iter(rows))[1:4]) == (
        ["name", "decade", "genre", "Year"],
        ["1950s", "comedy", "1950"],
    )
    log = tmp_path / "log.csv"
    log.write_bytes(
        b"".join(owner_client.get(f"{campaign.get_absolute_url()}export/log.csv").streaming_content)
    )
    call_command("replay", log, "-k", "4", "--attribute", "decade", "--attribute", "genre", "--json")
    assert json.loads(capsys.readouterr().out)["collected"] == 4


def test_names_you_have_are_read_with_a_column_for_each_attribute(actor, tmp_path):
    campaign = start(actor, attributes=[DECADE, GENRE])
    (tmp_path / "had.csv").write_text("Genre;Film;Year\nHorror;Them;1954\nwestern;Shane;1953\n")
    known.load(actor, campaign, known.read(campaign, tmp_path / "had.csv"))
    run_jobs()
    assert [entity(campaign, name).values for name in ("Them", "Shane")] == [
        {"decade": "1950s", "genre": "horror"},
        {},
    ]


def test_the_api_makes_and_answers_a_campaign_with_several_attributes(actor, client):
    def call(method, path, body=None):
        headers = {"Authorization": f"Bearer {key}"}
        return client.generic(
            method, f"/api/{path}", json.dumps(body or {}), "application/json", headers=headers
        ).json()

    key = keys.create(actor, "test", "editor")[1]
    given = [
        {"name": "director", "kind": "open", "limit": 1},
        {"name": "decade", "kind": "number", "asks_for": "Year", "target": {"1950s": 1, "1980s": 1}},
    ]
    made = call("POST", "campaigns", {"noun": "a film", "attributes": given, "size": 2, "check_share": 0})
    assert [each["name"] for each in made["attributes"]] == ["decade", "director"]
    token = hire(actor.workspace.campaigns.get()).token
    task = call("POST", f"answer/{token}/tasks")["task"]
    body = {"name": "Vertigo", "values": {"decade": "1958", "director": "Hitchcock"}}
    task = call("POST", f"answer/{token}/tasks/{task['id']}/answer", body)["task"]
    assert (task["question"], task["asked"], task["excluded"]) == (
        "Name a 1980s film",
        {"decade": ["1980s"], "director": None},
        ["Hitchcock"],
    )
    [listed] = call("GET", f"campaigns/{made['id']}/entities")["items"]
    assert (listed["values"], listed["details"]) == (
        {"decade": "1950s", "director": "Hitchcock"},
        {"Year": "1958"},
    )
