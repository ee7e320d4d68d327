"""Whatever people type stays text: in pages, charts, headers and spreadsheets."""

import csv
import io
import json
import re

import pytest
from django.core import mail
from lxml import html
from openpyxl import load_workbook

from collection.services.campaigns import exports
from collection.services.inviting import sending
from tests.api.routes import Caller, Upload, discover, facts_of, filled
from tests.api.rules import OPERATOR, WORKER, rule_for
from tests.api.world import build, sealed_site

pytestmark = pytest.mark.django_db

ROUTES = discover()
# A formula, the ends of attributes and of a script, an element, and a template that would make 987654321.
HOSTILE = """=1+1"'></script><x-evil onevil=1>{{1|add:987654320}}{%x%}"""
BREAKS = "\r\nX-Evil: 1"
# What the site takes with line breaks in it, and what it takes with NUL too, since it comes from a file.
MULTILINE = {"title", "noun", "instructions", "keywords", "note", "query", "answer", "detail", "reason"}
FROM_FILES = {"post", "name", "handle", "cell"}
SHOWN = {
    *("team", "pool", "post", "name", "author", "handle", "header", "cell", "query", "title", "noun"),
    *(
        "attribute",
        "instructions",
        "value",
        "keywords",
        "field",
        "answer",
        "detail",
        "known",
        "graph",
        "concept",
        "type",
        "gloss",
        "phrase",
        "job",
        "key",
    ),
}


def typed(kind):
    if kind == "link":
        return "javascript:onevil()"
    if kind == "file":
        return HOSTILE.replace("/", "")
    return HOSTILE + kind + BREAKS * (kind in MULTILINE | FROM_FILES) + "\0" * (kind in FROM_FILES)


@pytest.fixture(scope="module")
def world(django_db_setup, django_db_blocker):
    with sealed_site(django_db_blocker):
        yield build("ours", typed)


@pytest.fixture(scope="module")
def operator(world):
    return Caller(world.users["operator"], world.keys["owner"])


def open_routes():
    return [(route, rule) for route in ROUTES if (rule := rule_for(route)).who & (OPERATOR | WORKER)]


def assert_inert(reply, where):
    """Check a reply of any kind, and give its page if it is one."""
    assert reply.status < 500, where
    headers = reply.response.serialize_headers().decode()
    assert not re.search(r"^X-Evil|<x-evil|\0", headers, re.IGNORECASE | re.MULTILINE), where
    if disposition := reply.response.get("Content-Disposition"):
        assert re.fullmatch(r'attachment; filename="[\w-]+\.(csv|xlsx|json)"', disposition), where
    if not (reply.body and reply.response["Content-Type"].startswith("text/html")):
        return None
    page = html.fromstring(reply.text)
    assert not page.xpath("//x-evil | //*[@onevil] | //*[starts-with(@href, 'javascript:')]"), where
    assert "987654321" not in reply.text, where
    for script in page.xpath("//script[not(@src)]"):
        assert script.get("type") == "application/json", where
        json.loads(script.text)
    return page


@pytest.fixture(scope="module")
def pages(world, operator):
    """Each page that answers a GET, and the other states that some of them have."""
    paths = [
        (route.path(filled(rule.arguments, facts_of(world))), filled(rule.data, facts_of(world)))
        for route, rule in open_routes()
        if route.method == "GET" and route.view
    ]
    others = [
        *(worker.path for worker in (world.newcomer, world.checker, world.learner, world.blocked)),
        *(row.get_absolute_url() for row in (world.origin, world.stopped_import, world.unpaid_campaign)),
        f"{world.other_entity.get_absolute_url()}?like=evil",
        f"{world.unpaid_campaign.get_absolute_url()}entities/?state=known",
        f"/w/ours/campaigns/new/?copy={world.campaign.pk}",
    ]
    return {
        path: operator.call("GET", path, data) for path, data in [*paths, *((path, {}) for path in others)]
    }


def test_every_page_shows_hostile_text_as_text(pages):
    shown = ""
    for path, reply in pages.items():
        assert reply.status < 400, path
        if (page := assert_inert(reply, path)) is not None and not path.startswith("/admin/"):
            shown += page.text_content() + " ".join(page.xpath("//@value"))
    assert {kind for kind in SHOWN if HOSTILE + kind not in shown} == set()


def test_charts_get_hostile_text_as_data(pages, world):
    for row in (world.campaign, world.worker):
        scripts = html.fromstring(pages[row.get_absolute_url()].text).xpath("//script[not(@src)]/text()")
        assert any(world.value in json.loads(script)["labels"] for script in scripts)


def spoiled(data, text):
    """The data with each of its texts, in turn, replaced."""
    for name, value in data.items():
        if isinstance(value, str):
            yield data | {name: text}
        elif isinstance(value, Upload):
            yield data | {name: Upload(f"name,author,email,value\n{f'{text},' * 4}".encode())}


@pytest.mark.parametrize(
    "text",
    [pytest.param(HOSTILE + BREAKS, marks=pytest.mark.one_database), f"{HOSTILE}\0"],
    ids=["line breaks", "NUL"],
)
def test_every_form_and_search_accepts_or_refuses_hostile_text_safely(world, operator, text):
    searches = dict.fromkeys(["q", "sort", "page", "like", "state", "skip", "copy", "next"], text)
    for route, rule in open_routes():
        path, data = filled([rule.arguments, rule.data], facts_of(world))
        if route.method != "GET":
            attempts = spoiled(data, text)
        elif route.name.startswith("admin:"):
            attempts = [{"q": text}] if route.name.endswith("_changelist") else []
        else:
            attempts = [searches | data, {"q": text} | data, *spoiled(data, text)]
        for attempt in attempts:
            reply = operator.call(route.method, route.path(path), attempt)
            assert_inert(reply, (str(route), attempt))


def cells(reply):
    if "spreadsheet" not in reply.response["Content-Type"]:
        return [cell for row in csv.reader(io.StringIO(reply.body.decode("utf-8-sig"))) for cell in row]
    found = [cell for row in load_workbook(io.BytesIO(reply.body)).active for cell in row]
    assert all(cell.data_type != "f" for cell in found)
    # Its type keeps a workbook's cell text, as the apostrophe does in a CSV file.
    return [f"'{cell.value}" for cell in found if cell.data_type == "s"]


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_no_export_turns_hostile_text_into_a_formula(world, operator, extension):
    campaign = world.campaign
    downloads = [
        *(
            ("GET", f"/api/campaigns/{campaign.pk}/export?table={t}&format={extension}")
            for t in exports.TABLES
        ),
        *(("GET", f"{campaign.get_absolute_url()}export/{t}.{extension}") for t in exports.TABLES),
        ("GET", f"/api/crowds/{world.crowd.pk}/export?format={extension}"),
        ("POST", f"{world.crowd.get_absolute_url()}export/"),
        ("GET", f"/api/payouts/{world.payout.pk}/export"),
    ]
    for method, path in downloads:
        reply = operator.call(method, path)
        assert_inert(reply, path)
        found = cells(reply)
        assert not [cell for cell in found if re.match(r"\s*([=+@]|-\D)", cell)], path
        assert "ledger" in path or any(cell.startswith(f"'{HOSTILE}") for cell in found), path


def test_mail_headers_stay_one_line(world, operator):
    batch = world.campaign.batches.get()
    with sending.open_sender(batch) as post:
        post(batch.messages.get())
    operator.call("POST", "/api/member-invitations", {"email": "zoe@people.example", "role": "viewer"})
    assert len(mail.outbox) == 2
    for letter in mail.outbox:
        assert HOSTILE in letter.subject
        assert HOSTILE in letter.body
        assert "X-Evil" not in letter.message()
