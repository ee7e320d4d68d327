"""Fields with types: their definitions, what they accept, and how their content is shown."""

import pytest

from collection.fields import TypedField
from collection.models import Campaign
from collection.services.curating import curation
from muster.errors import MusterError
from tests.collection.campaigning import TYPED_FIELDS, edit, entity, fresh, hire, say, start, task_of

FIELDS = {each["name"]: TypedField(**each) for each in TYPED_FIELDS}


@pytest.mark.parametrize(
    ("name", "typed", "stored"),
    [
        ("Minutes", "128", "128"),
        ("Minutes", "90,50", "90.5"),
        ("Minutes", "٣٠٠", "300"),
        ("Minutes", "1.0", "1"),
        ("Seen", "9 May 1958", "1958-05-09"),
        ("Seen", "", ""),
        ("Page", "example.org/a?b=c", "https://example.org/a?b=c"),
        ("Page", "example.org:8080/?from=http://a.org", "https://example.org:8080/?from=http://a.org"),
        ("Page", "HTTP://bücher.example/@Ä", "http://bücher.example/@Ä"),
        ("Colour", "black, WHITE", "Black, white"),
    ],
)
def test_what_is_typed_is_stored_in_one_spelling(name, typed, stored):
    assert FIELDS[name].read(typed) == stored
    assert FIELDS[name].fits(stored)


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        *[("Minutes", text) for text in ("", "banana", "0.999", "300.01", "NaN", "1e2", "inf")],
        *[("Seen", text) for text in ("banana", "1958", "May 1958", "1958-05", "2023-02-30", "03/04/2020")],
        *[("Page", text) for text in ("javascript:alert(1)", "javascript://a.org/%0Aalert(1)", "banana")],
        *[("Page", text) for text in ("ftp://a.org", "data:text/html,x", "mailto:a@b.org", "//a.org")],
        *[("Page", text) for text in ("https://a.org@b.org", "https://a.org/\u202egpj.exe", "http://[")],
        ("Colour", "Sepia"),
    ],
)
def test_a_refusal_names_its_field(name, typed):
    with pytest.raises(MusterError, match=name) as refusal:
        FIELDS[name].read(typed)
    assert refusal.value.field == f"details.{name}"


@pytest.mark.parametrize(
    "parts",
    [
        {"kind": "colour"},
        {"minimum": 1},
        {"kind": "number", "minimum": 2, "maximum": 1},
        {"kind": "number", "maximum": float("nan")},
        {"kind": "choice"},
        {"kind": "choice", "choices": ["a", "A"]},
        {"kind": "choice", "choices": ["a\nb"]},
        {"choices": ["a"]},
        {"name": " "},
    ],
)
def test_a_field_that_makes_no_sense_is_refused(actor, parts):
    with pytest.raises(MusterError) as refusal:
        start(actor, extra_fields=[{"name": "Odd", **parts}])
    assert refusal.value.field == "extra_fields"


def test_answers_and_corrections_are_checked_alike(actor):
    campaign = start(actor, extra_fields=TYPED_FIELDS)
    worker = hire(campaign)
    with pytest.raises(MusterError, match="from 1 to 300"):
        say(worker, "Vertigo", Minutes="1280")
    say(worker, "Vertigo", Minutes="128.0", Page="example.org", Seen="")
    vertigo = entity(campaign, "Vertigo")
    for bad in ({"Minutes": ""}, {"Seen": "2020-01-31", "Page": "javascript:alert(1)"}):
        with pytest.raises(MusterError):
            curation.correct(actor, vertigo, {"details": bad})
    assert fresh(vertigo).details == {"Minutes": "128", "Page": "https://example.org"}
    curation.correct(actor, vertigo, {"details": {"Seen": "31 Jan 2020", "Page": ""}})
    assert fresh(vertigo).details == {"Minutes": "128", "Seen": "2020-01-31"}


def test_a_workers_page_keeps_what_was_typed_and_marks_the_fault(actor, client):
    worker = hire(start(actor, extra_fields=TYPED_FIELDS))
    sent = {"action": "answer", "task": task_of(worker).pk, "name": "Vertigo", "value": "1950s"}
    page = client.post(worker.path, sent | {"details.Minutes": "long", "details.Colour": "Full"}).text
    assert "Minutes: “long” is not a number." in page
    assert 'value="long"' in page
    assert '<option value="Full" selected>' in page


def test_text_from_before_a_field_had_a_type_is_kept_and_never_becomes_a_link(actor, client, owner):
    campaign = start(actor)
    Campaign.objects.update(extra_fields=[{"name": name, "required": False} for name in ("Page", "Seen")])
    say(hire(campaign), "Vertigo", Page="javascript:alert(1)", Seen="long ago")
    say(hire(campaign), "Shane", Page='https://example.org/"><b>')
    edit(actor, campaign, extra_fields=TYPED_FIELDS)
    client.force_login(owner)
    page = client.get(entity(campaign, "Vertigo").get_absolute_url()).text
    assert "<bdi>javascript:alert(1)</bdi>" in page
    assert 'type="date"' not in page
    page = client.get(entity(campaign, "Shane").get_absolute_url()).text
    assert '<a href="https://example.org/&quot;&gt;&lt;b&gt;" target="_blank"' in page
    assert "noreferrer" in page
