"""The published zip: what a validator makes of it, and what it gives away."""

import csv
import io
import json
import zipfile
from datetime import UTC, datetime

import pytest
from frictionless import Package
from markdown_it import MarkdownIt

from collection.models import Consent, Entity, Worker
from collection.services.campaigns import publishing
from collection.services.campaigns.publishing.datasheet import rough_count
from collection.services.curating import curation
from collection.services.working import consent
from muster.errors import MusterError
from tests.collection.campaigning import (
    TEN_CENTS,
    add_listed,
    crowd_of,
    distinct_name,
    edit,
    entity,
    fresh,
    hire,
    say,
    start,
    typed_films,
)

HOSTILE = "=1+1 | <img src=x> [a](javascript:b) *c*"


def published(actor, campaign, **options):
    content = publishing.publish(actor, fresh(campaign), "CC-BY-4.0", **options)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def faults(files, folder):
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return Package("datapackage.json", basepath=str(folder)).validate().flatten(["type", "note"])


def test_the_package_is_valid_and_holds_the_collected_list(actor, tmp_path):
    campaign = typed_films(actor)
    curation.reject(actor, entity(campaign, "Shane"))
    Entity.objects.filter(name="Vertigo").update(reference_id="Q202548", approved=True)
    files = published(actor, campaign, credit="The film club")
    assert faults(files, tmp_path) == []
    rows = json.loads(files["list.json"])
    assert [row["name"] for row in rows] == ["Blink", "Silverado", "Vertigo"]
    assert rows[2] == {
        "name": "Vertigo",
        "decade": "1950s",
        "genre": "thriller",
        "director": "Hitchcock",
        "Year": 1958,
        "Minutes": 128,
        "Seen": "2020-01-31",
        "Page": "https://example.org/vertigo",
        "Colour": "Full",
        "reference_id": "Q202548",
        "confirmed": True,
    }
    described = json.loads(files["datapackage.json"])
    types = [each["type"] for each in described["resources"][0]["schema"]["fields"]]
    assert types[4:7] == ["number", "number", "date"]
    assert described["licenses"][0]["name"] == "CC-BY-4.0"
    assert "The film club" in files["LICENSE.md"]
    for line in ("| 1950s | 10 | 1 |", "| western | 10 | 1 |", "earned 0.10 USD", "| Not confirmed | 2 |"):
        assert line in files["DATASHEET.md"]
    spoilt = files | {"list.csv": files["list.csv"].replace("128", "999")}
    assert "constraint-error" in [kind for kind, _ in faults(spoilt, tmp_path)]


def test_users_text_stays_text_and_the_package_stays_valid(actor, tmp_path):
    fields = [
        {"name": "NAME ", "kind": "number", "minimum": -0.1, "maximum": 0.3},
        {"name": "confirmed", "kind": "link"},
        {"name": "Was text"},
        {"name": "@size", "kind": "choice", "choices": ["10-19", "-"]},
    ]
    text = {"title": "鳥", "noun": HOSTILE, "instructions": f"# {HOSTILE}\r\n\r\n```", "attribute": HOSTILE}
    campaign = start(actor, target={HOSTILE: 1, 'a;"b"': 1}, extra_fields=fields, **text)
    for name, number in [(HOSTILE, "-0.1"), ("007", "0.3")]:
        given = [number, 'bücher.example/ä"b', "some", "10-19"]
        say(hire(campaign), name, HOSTILE, **{f["name"]: each for f, each in zip(fields, given, strict=True)})
    fields[2]["kind"] = "date"
    edit(actor, campaign, extra_fields=[*fields, {"name": "Added later", "kind": "number"}])
    files = published(actor, campaign, credit=HOSTILE)
    assert faults(files, tmp_path) == []
    assert {row["name"] for row in json.loads(files["list.json"])} == {HOSTILE, "007"}
    cells = [cell for row in csv.reader(io.StringIO(files["list.csv"])) for cell in row]
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]
    for name in ("DATASHEET.md", "LICENSE.md"):
        page = MarkdownIt().enable("table").render(files[name])
        assert "=1+1 | &lt;img src=x&gt; [a](javascript:b) *c*" in page
        assert "<img" not in page
        assert page.count("<h1>") == 1


def test_nothing_in_it_is_about_one_person(actor):
    crowd = crowd_of(actor.workspace, 3, handle="secret-handle-{}", email="secret{}@people.example")
    crowd.query = "people like secret-handle-0"
    crowd.save()
    campaign = start(actor, crowd, size=40, reward=TEN_CENTS, keywords={"1950s": "secret-handle-1"})
    add_listed(actor, campaign, "Secret Smith <secret@club.example>")
    workers = list(campaign.workers.all())
    for worker in workers:
        consent.agree(worker, consent.version_of(consent.text_for(campaign)))
    names = [distinct_name(number) for number in range(7)]
    for name in names:
        say(workers[0], name)
    campaign.answers.update(created_at=datetime(2019, 3, 27, 16, 43, tzinfo=UTC))
    before = published(actor, campaign)
    everything = "".join(before.values())
    for private in ("secret", "Secret", "author-", "27 March", "03-27", "16:43", "0.70"):
        assert private not in everything
    assert not any(each.pseudonym[:8] in everything or each.token in everything for each in workers)
    assert "came in March 2019." in everything
    assert everything.count(Consent.objects.first().text[:40]) == 1
    assert [row["name"] for row in json.loads(before["list.json"])] == sorted(names)

    # The same names from other people make the same files.
    for number, name in enumerate(names):
        campaign.entities.filter(name=name).update(worker=workers[number % 4])
    hire(campaign, origin=Worker.Origin.LISTED)
    assert published(actor, campaign) == before


def test_people_are_counted_roughly():
    counts = ["fewer than 10", "fewer than 10", "about 10", "about 20", "about 1,230"]
    assert [rough_count(people) for people in (1, 9, 10, 15, 1234)] == counts


def test_an_empty_list_and_an_unknown_licence_are_refused(actor):
    campaign = start(actor)
    for licence, problem in [("CC0-1.0", "Nothing has been collected"), ("Mine", "Choose one of")]:
        with pytest.raises(MusterError, match=problem):
            publishing.publish(actor, campaign, licence)
