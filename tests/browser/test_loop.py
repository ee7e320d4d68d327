"""From a target to a crowd, and from a value that runs dry to new people."""

from playwright.sync_api import expect

from collection.services.working import answering, planning
from tests.browser.conftest import inspect
from tests.collection.birding import HABITATS, allow_mail, haunts, import_birders, start_birds
from tests.collection.campaigning import distinct_name, fresh, say, task_of


def run_dry_on_the_coast(campaign):
    campaign.workers.update(consented=True)
    workers = list(campaign.workers.all())
    for number, habitat in enumerate(["upland", "wetland"] * 4):
        say(workers[0], distinct_name(number), habitat)
    for worker in workers:
        answering.pass_task(worker, task_of(worker).pk)
    planning.make_plan(fresh(campaign))


def test_recruit_for_the_target_and_again_for_a_dry_value(page, actor, tmp_path, settings):
    campaign = start_birds(actor)
    page.goto(campaign.get_absolute_url())
    page.get_by_role("link", name="Recruit", exact=True).click()
    expect(page.get_by_text("There are no posts to recruit from")).to_be_visible()

    pool = import_birders(actor, tmp_path)
    page.reload()
    page.get_by_label("People", exact=True).fill("3")
    page.get_by_role("button", name="Find people").click()
    shown = page.get_by_role("region", name="Proposed people").locator("h2 a")
    expect(shown).to_have_count(3)
    names = shown.all_inner_texts()
    inspect(page, "recruit-proposal")
    assert not campaign.workers.exists()
    page.get_by_role("button", name="Enrol 3 people").click()
    for habitat in HABITATS:
        expect(page.get_by_role("img", name=f"Most likely {habitat}")).to_be_visible()
    assert sorted(map(str, campaign.workers.all())) == sorted(names)
    inspect(page, "recruit-priors")

    run_dry_on_the_coast(campaign)
    allow_mail(settings, pool)
    page.get_by_role("link", name="Progress").click()
    inspect(page, "recruit-dry")
    page.get_by_role("link", name="Find new people for coast").first.click()
    expect(page.locator(".letter")).to_contain_text("(coast)")
    inspect(page, "recruit-again")
    page.get_by_role("button", name="Invite 2 people").click()
    expect(page.get_by_text("and invited 2 by e-mail")).to_be_visible()
    assert haunts(worker.person for worker in campaign.workers.order_by("pk")[3:]) == ["coast", "coast"]
    assert campaign.batches.get().messages.count() == 2
