"""From a file of posts to a downloaded list, with nothing but a browser."""

import csv
import gzip

from playwright.sync_api import expect

from collection.demo import community
from tests.browser.conftest import PHONE, inspect
from tests.browser.test_campaign import send

COLLECTED_BARS = "Chart.getChart(document.querySelector('[data-chart=mix]')).data.datasets[1].data.join()"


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
    page.get_by_label("People").fill("3")
    page.get_by_role("button", name="Find people").click()
    expect(page.locator(".seat")).to_have_count(3)
    expect(page.locator(".seat mark").first).to_be_visible()

    page.get_by_role("button", name="Start a campaign").click()
    page.get_by_label("What should people name?").fill("a bird")
    page.get_by_label("balanced by").fill("habitat")
    page.get_by_label("Values and their shares").fill("garden, 1\ncoast, 2")
    page.get_by_label("How many in all?").fill("3")
    page.get_by_role("button", name="Start the campaign").click()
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
