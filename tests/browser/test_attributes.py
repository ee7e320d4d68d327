"""A campaign with several attributes, from the form to the grid."""

import random

from playwright.sync_api import expect

from collection.models import Campaign
from collection.services.campaigns.terms import AttributeTerms
from tests.browser.conftest import PHONE, inspect
from tests.collection.campaigning import distinct_name, hire, say, start

FILMS = [
    AttributeTerms("decade", {"1950s": 1, "1960s": 1, "1980s": 1}, "number", "Year"),
    AttributeTerms("genre", {"comedy": 1, "horror": 1, "western": 1}),
    AttributeTerms("director", {"Hitchcock": 1}, "open", limit=1),
]
# Playwright takes an element that is clipped away to be visible.
IS_DRAWN = """element => {
    const box = element.getBoundingClientRect();
    return document.elementFromPoint(box.x + 2, box.y + box.height / 2) === element;
}"""


def test_a_worker_types_the_year_and_the_requester_follows_each_attribute(page, new_page, actor):
    campaign = start(actor, attributes=FILMS, size=3)
    first, second = hire(campaign, 2)
    say(first, "Some Like It Hot", {"decade": "1959", "genre": "comedy", "director": "Wilder"})
    say(first, "The Apartment", {"decade": "1960", "genre": "comedy", "director": "Billy Wilder"})
    say(first, "Silverado", {"decade": "1985", "genre": "western", "director": "Kasdan"})
    campaign.tasks.filter(state="open").update(state="lapsed")

    phone = new_page()
    phone.goto(second.path)
    phone.get_by_role("button", name="Continue").click()
    expect(phone.get_by_role("heading", level=1)).to_contain_text("horror film")
    phone.get_by_label("Name", exact=True).fill("Psycho")
    phone.get_by_label("Year").fill("1960")
    phone.get_by_label("horror").check()
    phone.get_by_label("Director").fill("Hitchcock")
    inspect(phone, "attributes-question")

    page.goto(campaign.get_absolute_url())
    expect(page.get_by_role("heading", name="Genre against the target")).to_be_visible()
    expect(page.get_by_role("region", name="Combinations").locator("td.needed")).to_have_count(2)
    page.set_viewport_size(PHONE)
    genre = page.get_by_role("region", name="Values").get_by_text("Genre")
    expect(genre).to_be_visible()
    genre.scroll_into_view_if_needed()
    assert genre.evaluate(IS_DRAWN)
    ticks = page.evaluate("Chart.getChart(document.querySelector('canvas')).scales.y.ticks.map(t => t.value)")
    assert ticks == [0, 1]
    inspect(page, "attributes-progress")

    phone.get_by_role("button", name="Send").click()
    expect(phone.get_by_role("status")).to_contain_text("“Psycho” is on the list")
    assert Campaign.objects.get().state == "complete"
    # The Progress page reloads itself when the state changes, which would cancel a click made before that.
    expect(page.get_by_role("heading", level=1)).to_contain_text("Complete")

    page.get_by_role("link", name="Write-ins").click()
    inspect(page, "attributes-write-ins")
    page.get_by_label("Merge Wilder into").fill("Billy Wilder")
    page.get_by_label("Merge Wilder into").press("Enter")
    page.locator("dialog button[value=yes]").click()
    expect(page.get_by_role("region", name="Write-ins").locator("tbody tr")).to_have_count(3)


def test_the_grid_can_be_read_at_fifty_values(page, actor):
    states, years = [f"Province {n}" for n in range(50)], [str(year) for year in range(1970, 2020)]
    both = [
        AttributeTerms("province", dict.fromkeys(states, 1)),
        AttributeTerms("year", dict.fromkeys(years, 1)),
    ]
    campaign, rng = start(actor, attributes=both, size=200), random.Random(0)
    worker = hire(campaign)
    for number in range(12):
        say(
            worker, distinct_name(number), {"province": rng.choice(states[:9]), "year": rng.choice(years[:9])}
        )
    page.goto(campaign.get_absolute_url())
    grid = page.get_by_role("region", name="Combinations")
    grid.scroll_into_view_if_needed()
    grid.evaluate("grid => grid.scrollTo(5000, 5000)")
    expect(grid.get_by_role("columnheader", name="2019")).to_be_in_viewport()
    expect(grid.get_by_role("rowheader", name="Province 49")).to_be_in_viewport()
    grid.evaluate("grid => grid.scrollTo(0, 0)")
    inspect(page, "attributes-grid")
