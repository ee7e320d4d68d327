"""Filtering and sorting entities, and changing many at once."""

import pytest

from collection.services.campaigns.terms import AttributeTerms
from collection.services.curating import bulk_changes, finding
from collection.services.locked_campaign import LockedCampaign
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
    typed_films,
)


@pytest.fixture
def films(actor):
    return typed_films(actor)


def names_found(campaign, sort="name", **wanted):
    rows = finding.in_order(campaign, finding.find(campaign, finding.EntityFilter(**wanted)), sort)
    return " ".join(each.name for each in rows)


def ids(campaign, *names):
    return [entity(campaign, name).pk for name in names]


def test_filters_select_by_any_value_and_field(films):
    for wanted, names in [
        ({"values": ["1950s"]}, "Shane Vertigo"),
        ({"values": ["1950s", "thriller"]}, "Vertigo"),
        ({"values": ["western", "thriller", "1980s"], "search": "ado"}, "Silverado"),
        ({"values": ["director: hitchcock"]}, "Vertigo"),
        ({"details": {"Year": "1958"}}, "Vertigo"),
        ({"details": {"Minutes": "under 128"}}, "Blink Shane"),
        ({"details": {"Minutes": "100 to 130", "Year": "since 1955"}}, "Vertigo"),
        ({"details": {"Seen": "2020-01"}}, "Vertigo"),
        ({"details": {"Seen": "before 2020-01-31"}}, "Silverado"),
        ({"details": {"Seen": "after 2020-01-31"}}, ""),
        ({"details": {"Seen": "(empty)"}}, "Blink Shane"),
        ({"details": {"Colour": "full"}}, "Vertigo"),
        ({"details": {"Page": "EXAMPLE.org/v"}}, "Vertigo"),
        ({"details": {"Page": "%"}}, ""),
    ]:
        assert names_found(films, **wanted) == names, wanted
    for bad in ({"values": ["1850s"]}, {"details": {"Minutes": "long"}}, {"details": {"Cast": "x"}}):
        with pytest.raises(MusterError):
            names_found(films, **bad)


def test_each_column_sorts_by_its_kind_with_the_empty_last(films):
    for sort, names in {
        "details.Minutes": "Blink Shane Vertigo Silverado",
        "details.Seen": "Silverado Vertigo Shane Blink",
        "-details.Seen": "Vertigo Silverado Blink Shane",
        "details.Colour": "Vertigo Blink Shane Silverado",
        "values.decade": "Vertigo Shane Silverado Blink",
        "values.genre": "Shane Silverado Vertigo Blink",
        "values.director": "Blink Vertigo Silverado Shane",
    }.items():
        assert names_found(films, sort) == names, sort


@pytest.mark.parametrize("name", ["2020", 'It\'s "so" $.[0] 100%s'])
def test_any_name_of_a_field_works_and_older_text_is_no_number(actor, name):
    campaign = start(actor, extra_fields=[{"name": name}])
    for film, text in {"Giant": "a lot", "Shane": "10", "Aliens": "9"}.items():
        say(hire(campaign), film, "1980s" if film == "Aliens" else "1950s", **{name: text})
    edit(actor, campaign, extra_fields=[{"name": name, "kind": "number"}])
    assert names_found(campaign, f"details.{name}") == "Aliens Shane Giant"
    assert names_found(campaign, details={name: "under 10"}) == "Aliens"


def test_many_are_rejected_and_restored_with_one_update_of_the_list(actor, films, monkeypatch):
    other = start(actor)
    say(hire(other), "Giant")
    updates, update_list = [], LockedCampaign.update_list
    monkeypatch.setattr(LockedCampaign, "update_list", lambda locked: updates.append(update_list(locked)))
    assert bulk_changes.reject(actor, films, ids(films, "Shane", "Blink") + ids(other, "Giant")) == 2
    assert (len(updates), named(films, "rejected"), named(other)) == (1, ["Blink", "Shane"], ["Giant"])
    assert fresh(films).spent == 2 * TEN_CENTS
    assert bulk_changes.restore(actor, films, ids(films, "Shane", "Blink", "Vertigo")) == 2
    assert (fresh(films).collected, fresh(films).spent) == (4, 4 * TEN_CENTS)
    assert_sound(films)


def test_values_and_fields_are_set_for_all_or_none_and_can_be_reset(actor, films):
    both = ids(films, "Vertigo", "Shane")
    for values, details in [({"genre": "opera"}, {"Colour": "Full"}), ({}, {"Minutes": "0"}), ({}, {})]:
        with pytest.raises(MusterError):
            bulk_changes.correct(actor, films, both, values, details)
    before = [(each.values, each.details) for each in films.entities.order_by("pk")]
    assert "Colour" not in entity(films, "Shane").details
    bulk_changes.correct(actor, films, both, {"decade": "1981", "director": "Nobody Yet"}, {"Minutes": "7"})
    films.refresh_from_db()
    assert (
        names_found(films, values=["Nobody Yet"], details={"Year": "1981", "Minutes": "7"}) == "Shane Vertigo"
    )
    assert_sound(films)
    bulk_changes.reset(actor, films, both)
    assert [(each.values, each.details) for each in films.entities.order_by("pk")] == before
    assert_sound(films)


def test_entities_moved_together_are_paid_as_if_moved_one_by_one(actor):
    def spent_after(move):
        target = {"1950s": 6, "1980s": 1}
        campaign = start(actor, attributes=[AttributeTerms("decade", target)], size=7, reward=TEN_CENTS)
        worker = hire(campaign)
        for number in range(6):
            say(worker, distinct_name(number))
        campaign.tasks.update(values=[campaign.scheme.find_value("1950s")[1].id])
        for some in move(list(campaign.entities.values_list("pk", flat=True))):
            bulk_changes.correct(actor, campaign, some, {"decade": "1980s"}, {})
        assert_sound(campaign)
        return fresh(campaign).spent

    assert spent_after(lambda pks: [pks]) == spent_after(lambda pks: [[pk] for pk in pks]) == 4 * TEN_CENTS


def test_all_means_what_the_filter_showed(client, owner, films):
    client.force_login(owner)
    table = films.get_absolute_url() + "entities/"
    newest = client.get(table, {"value": "1980s"}).context["newest"]
    say(hire(films), "Tron", {"decade": "1982", "genre": "thriller", "director": "Lisberger"}, Minutes="96")
    page = client.post(f"{table}change/?value=1980s", {"action": "reject", "all": newest}, follow=True)
    assert "2 entities were rejected." in page.text
    assert named(films, "rejected") == ["Blink", "Silverado"]
    assert "Filter “Minutes” like this" in client.get(table, {"details.Minutes": "x", "sort": "x"}).text
