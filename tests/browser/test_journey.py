"""Both ways in, with nothing but a browser: from a file of posts, and from a list of addresses."""

import csv
import gzip
import re
from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from collection.demo import community
from tests.browser.conftest import PHONE, inspect
from tests.browser.test_campaign import send

COLLECTED_BARS = "Chart.getChart(document.querySelector('[data-chart=mix1]')).data.datasets[1].data.join()"


def test_posts_in_a_crowd_out_and_a_balanced_list_collected(page, new_page, jobs_held, tmp_path):
    posts = tmp_path / "posts.csv.gz"
    with gzip.open(posts, "wt", newline="") as file:
        writer = csv.DictWriter(file, ["author", "id", "text", "created_at"])
        writer.writeheader()
        writer.writerows(community.posts())

    inspect(page, "start")
    page.get_by_role("button", name="Import posts").click()
    page.get_by_label("Files of posts").set_input_files(posts)
    page.get_by_label("Name of the pool").fill("Neighbours")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("heading", name="Does this look right?")).to_be_visible()
    with jobs_held:
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.get_by_role("progressbar")).to_be_visible()

    page.get_by_label("Topic").fill("birds")
    page.get_by_label("People", exact=True).fill("3")
    page.get_by_role("button", name="Find people").click()
    expect(page.locator(".seat")).to_have_count(3)
    expect(page.locator(".seat mark").first).to_be_visible()

    page.get_by_role("button", name="Start a campaign").click()
    page.get_by_label("What should people name?").fill("a bird")
    page.get_by_label("balanced by").fill("habitat")
    page.get_by_label("Values and their shares").fill("garden, 1\ncoast, 2")
    page.get_by_label("How many in all?").fill("3")
    page.get_by_role("button", name="Save as a draft").click()
    page.get_by_role("button", name="Start the campaign").click()
    page.get_by_role("link", name="Workers").click()
    expect(page.get_by_role("link", name="Open", exact=True)).to_have_count(3)
    links = [link.get_attribute("href") for link in page.get_by_role("link", name="Open", exact=True).all()]
    page.get_by_role("link", name="Progress").click()

    first, second = new_page(viewport=PHONE), new_page(viewport=PHONE)
    for phone, link in zip((first, second), links, strict=False):
        phone.goto(link)
        phone.get_by_role("button", name="I agree").click()
    send(first, "Robin", "garden")
    expect(first.get_by_role("heading", name="Name a coast bird")).to_be_visible()
    send(second, "robin", "garden")
    expect(second.get_by_role("status")).to_contain_text("We already have “Robin”")
    send(second, "Puffin", "coast")
    expect(page.locator("#collected")).to_have_text("2")
    assert page.evaluate(COLLECTED_BARS) == "1,1"
    send(first, "Gannet", "coast")
    expect(first.get_by_text("We have everything we need")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Complete")

    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        rows = [(row["name"], row["value"], row["mentions"]) for row in csv.DictReader(file)]
    assert rows == [("Robin", "garden", "2"), ("Puffin", "coast", "1"), ("Gannet", "coast", "1")]


def test_a_club_is_invited_by_address_after_a_trial(page, new_page, site, mailoutbox, settings, monkeypatch):
    settings.MUSTER_CAN_MAIL = True
    for module in ("collection.services.inviting.invitations", "collection.views.invitations"):
        monkeypatch.setattr(f"{module}.site_is_local", lambda: False)
    members = "Nombre;Correo\nAna García;ana@club.example\nBo Lee;bo@club\n"
    file = {"name": "socios.csv", "mimeType": "text/csv", "buffer": members.encode()}

    page.get_by_role("button", name="Import posts").click()
    page.get_by_label("Files of posts").set_input_files(file)
    page.get_by_label("Name of the pool").fill("Club")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Then it needs no pool")).to_be_visible()
    inspect(page, "club-not-a-pool")

    page.goto("/")
    page.get_by_role("button", name="Invite people").click()
    page.get_by_label("What should people name?").fill("a bird")
    page.get_by_label("balanced by").fill("habitat")
    page.get_by_label("Values and their shares").fill("garden\ncoast")
    page.get_by_label("How many in all?").fill("4")
    page.get_by_text("Closing date and reminders").click()
    page.get_by_label("Closing date").fill(f"{timezone.localdate() + timedelta(days=14)}")
    page.get_by_label("Remind people").fill("3")
    page.get_by_role("button", name="Save as a draft").click()

    page.get_by_label("Or a file of them").set_input_files(file)
    page.get_by_role("button", name="Add them").click()
    expect(page.get_by_label("Names and e-mail addresses")).to_have_value("Bo Lee bo@club")
    inspect(page, "club-people")
    page.get_by_label("Names and e-mail addresses").fill("Bo Lee <bo@club.example>; cy@club.example")
    page.get_by_role("button", name="Add them").click()
    expect(page.get_by_text("Added 2 people")).to_be_visible()
    page.get_by_role("link", name="Ana García").click()
    inspect(page, "club-worker")

    page.get_by_role("button", name="Try it as a worker").click()
    page.get_by_role("button", name="I agree").click()
    send(page, "Robin", "garden")
    expect(page.get_by_text("1 added")).to_be_visible()
    inspect(page, "club-trial")
    page.get_by_role("link", name="Go back to the campaign").click()
    expect(page.locator("#collected")).to_have_text("0")
    inspect(page, "club-draft")

    page.get_by_role("link", name="word the invitation").click()
    page.get_by_label("Subject").fill("Birds of the year")
    page.get_by_label("Body").fill("Hello {name},\n\nWhich birds have you seen? {reason}")
    page.get_by_role("button", name="send me a test").click()
    expect(page.get_by_text("a test has gone to owner@")).to_be_visible()
    inspect(page, "club-wording")

    page.get_by_role("button", name="Start the campaign").click()
    page.get_by_role("button", name="Make the link").click()
    page.get_by_role("button", name="Publish the page").click()
    public_link = page.locator("#public-link").inner_text()
    inspect(page, "club-invitations")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("heading", name="To 3 people")).to_be_visible()
    page.get_by_role("button", name="Send", exact=True).click()
    expect(page.locator("td .badge.done")).to_have_count(3)

    assert mailoutbox[1].body.startswith("Hello Ana García,")
    link, way_out = re.findall(r"http\S+", mailoutbox[1].body)
    phone = new_page(viewport=PHONE)
    phone.goto(link)
    expect(phone.get_by_text("Open until the end of")).to_be_visible()
    inspect(phone, "club-consent")
    phone.get_by_role("button", name="I agree").click()
    send(phone, "Robin", "garden")
    expect(phone.get_by_text("1 added")).to_be_visible()
    phone.goto(way_out)
    phone.get_by_role("button", name="Opt out").click()
    expect(phone.get_by_role("heading", name="You have opted out")).to_be_visible()

    phone.goto(public_link)
    expect(phone.get_by_text("Collected: 1 of 4")).to_be_visible()
    inspect(phone, "club-public")
    phone.get_by_role("button", name="Take part").click()
    expect(phone.get_by_role("heading", name="Before you start")).to_be_visible()
