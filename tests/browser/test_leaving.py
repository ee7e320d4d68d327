from playwright.sync_api import expect

from recruit.models import Import, Person
from tests.browser.conftest import inspect
from tests.recruit.app.community import HERON, stored


def test_erasing_asks_about_namesakes(page, workspace):
    texts = {
        "Birds": HERON,
        "Copy": HERON,
        "Films": "Vertigo is the best",
        "Bread": "Rye needs a longer rest",
    }
    anns = [
        stored(workspace.pools.create(name=name, manifest={"segments": []}), "table", "ann", text)
        for name, text in texts.items()
    ]
    anns[0].pool.imports.update(title="ann_posts.csv")
    workspace.imports.create(title="forum.csv", state=Import.State.WAITING)
    page.goto(f"{anns[0].get_absolute_url()}erase/")
    page.get_by_label("ann in Films is the same person").check()
    inspect(page, "person-erase")
    page.get_by_role("button", name="Erase").click()
    expect(page.get_by_text("The person is erased")).to_be_visible()
    assert list(Person.objects.all()) == [anns[3]]
