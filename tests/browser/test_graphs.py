import pytest
from playwright.sync_api import expect

from recruit.graph.providers.google import Google
from recruit.graph.providers.wikidata_live import Wikidata
from recruit.services.imports import imports
from tests.browser.conftest import inspect
from tests.browser.test_recruit import click, confirm
from tests.browser.test_team import open_from_menu
from tests.muster.loopback import sealed_server
from tests.recruit.app.community import write_posts
from tests.recruit.app.graphs.samples import ITEMS, POSTS, TABLE
from tests.recruit.graph_providers.helpers import wikidata


@pytest.fixture
def pool(site, actor, tmp_path):
    origin = imports.import_files(actor, "Ops", [write_posts(tmp_path / "posts.jsonl", POSTS)])
    imports.wait(origin)
    return origin.pool


@pytest.fixture
def service(site, monkeypatch, settings):
    settings.MUSTER_ALLOW_PRIVATE_ADDRESSES = True
    with sealed_server(monkeypatch) as server:
        for client in (Wikidata, Google):
            monkeypatch.setattr(client, "address", server.url)
            monkeypatch.setattr(client, "interval", 0.05)
        yield server


def add(page, content):
    file = {"name": "Tools.csv", "mimeType": "text/csv", "buffer": content.encode()}
    page.get_by_label("File", exact=True).set_input_files(file)
    click(page, "Add")


def test_a_table_changes_how_a_topic_is_read(page, pool):
    open_from_menu(page, "Graphs")
    inspect(page, "graphs-empty")
    page.get_by_role("link", name="WordNet").click()
    page.get_by_label("Try a phrase").fill("cranes")
    click(page, "Show")
    expect(page.get_by_role("link", name="wading bird")).to_be_visible()
    inspect(page, "graph-wordnet")

    open_from_menu(page, "Graphs")
    click(page, "Add a graph")
    inspect(page, "graph-add")
    add(page, "author,text\nann,hello\n")
    expect(page.get_by_text("does not recognise all the columns")).to_be_visible()
    confirm(page, "Discard the upload")
    click(page, "Add a graph")
    add(page, TABLE)
    inspect(page, "graph-preview")
    click(page, "Build the graph")
    click(page, "container orchestration platform", "link")
    click(page, "Kubernetes", "link")
    expect(page.get_by_text("k8s")).to_be_visible()
    inspect(page, "graph")

    click(page, "Use this graph")
    expect(page.get_by_label("Tools")).to_be_checked()
    expect(page.locator(".job")).to_have_count(0)
    click(page, "Overview", "link")
    page.get_by_label("Topic").fill("k8s")
    click(page, "Find people")
    page.get_by_text("Another meaning of “k8s”").click()
    click(page, "Kubernetes: runs containers on a cluster")
    expect(page.locator(".phrase")).to_contain_text("Runs containers on a cluster")

    open_from_menu(page, "Graphs")
    inspect(page, "graphs")
    click(page, "Tools", "link")
    confirm(page, "Delete the graph")
    expect(page.get_by_text("The posts of its pools are being read again")).to_be_visible()


def test_live_look_ups_from_consent_to_turning_off(page, pool, service):
    page.goto(pool.get_absolute_url())
    click(page, "Settings", "link")
    inspect(page, "graph-settings")
    click(page, "Choose graphs")
    expect(page.get_by_text("leave this machine")).to_be_visible()
    page.get_by_label("Contact").fill("nobody")
    click(page, "Send phrases to Wikidata")
    expect(page.get_by_role("alert")).to_contain_text("an e-mail address or a web page")
    inspect(page, "pool-graphs-off")
    assert not service.requests

    service.respond = lambda request: (400, {}, {})
    page.get_by_label("API key").fill("made-up")
    click(page, "Send phrases to Google")
    expect(page.get_by_text("Check the key")).to_be_visible()
    service.respond = wikidata(ITEMS)
    page.get_by_label("Contact").fill("ops@example.org")
    click(page, "Send phrases to Wikidata")
    expect(page.get_by_role("article", name="Wikidata")).to_contain_text("3 found")
    expect(page.locator(".job")).to_have_count(0)
    inspect(page, "pool-graphs-on")
    page.get_by_role("link", name="phrases looked up").first.click()
    expect(page.get_by_role("row", name="k8s")).to_contain_text("Kubernetes")
    inspect(page, "look-ups")

    page.go_back()
    confirm(page, "Turn off")
    expect(page.get_by_role("button", name="Send phrases to Wikidata")).to_be_visible()
