from playwright.sync_api import expect

from tests.browser.conftest import inspect
from tests.collection.campaigning import entity, hire, named
from tests.collection.references import FILMS, film_campaign, send


def test_a_list_is_attached_and_answers_are_resolved_against_it(page, actor):
    campaign = film_campaign(actor)
    worker = hire(campaign)
    send(worker, "Them!", decade="1954", genre="Horror", director="Gordon Douglas")

    page.goto(f"{campaign.get_absolute_url()}entities/")
    page.get_by_role("button", name="Reference list").click()
    page.get_by_label("File").set_input_files(
        {"name": "films.csv", "mimeType": "text/csv", "buffer": FILMS.encode()}
    )
    page.get_by_role("button", name="Attach the table").click()
    expect(page.get_by_text("7 rows.")).to_be_visible()
    expect(page.get_by_text("does not collect their value: Western")).to_be_visible()
    inspect(page, "reference-list")

    def answer(name):
        page.get_by_label("Name").fill(name)
        page.get_by_role("button", name="Send").click()

    page.goto(worker.path)
    expect(page.get_by_label("Year")).to_have_count(0)
    answer("the fly")
    inspect(page, "worker-namesakes")
    page.get_by_role("button", name="David Cronenberg").click()
    expect(page.get_by_text("“The Fly” is on the list")).to_be_visible()
    answer("Marty")
    expect(page.get_by_label("Year")).to_have_count(0)
    inspect(page, "worker-follow-up")
    page.get_by_label("Thriller").check()
    page.get_by_label("Director").fill("Delbert Mann")
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("“Marty” is on the list")).to_be_visible()
    assert named(campaign) == ["Marty", "The Fly", "Them!"]

    page.goto(entity(campaign, "The Fly").get_absolute_url())
    expect(page.get_by_text("Its id in the reference list: f3")).to_be_visible()
    inspect(page, "entity-reference")
