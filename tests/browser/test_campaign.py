"""The requester's campaign pages and the worker's pages, in a browser."""

import re

from playwright.sync_api import expect

from collection.models import Campaign, Entity, Worker
from collection.services.curating import curation
from collection.services.locked_campaign import lock_campaign
from collection.services.working import answering, checks
from tests.browser.conftest import PHONE, inspect
from tests.collection.campaigning import (
    TEN_CENTS,
    WARM_UP,
    WARM_UP_TABLE,
    crowd_of,
    distinct_name,
    entity,
    fresh,
    hire,
    named,
    say,
    start,
    task_of,
)

HOSTILE = "</script><script>alert(1)</script>"


def send(page, name, value):
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label(value, exact=True).check()
    page.get_by_role("button", name="Send").click()


def confirm(page):
    page.locator("dialog button[value=yes]").click()


def test_the_form_previews_explains_its_errors_and_copies_an_earlier_campaign(page, actor):
    page.get_by_role("button", name="Invite people").click()
    page.get_by_label("What should people name?").fill("a film")
    page.get_by_label("balanced by").fill("decade")
    page.get_by_label("Values and their shares").fill("1950s, 70%\n1980s, 70%")
    page.get_by_label("How many in all?").fill("40")
    page.get_by_role("button", name="Save as a draft").click()
    expect(page.locator("#id_target_error")).to_contain_text("add up to 140%")
    assert not Campaign.objects.exists()

    page.get_by_label("Values and their shares").fill(f"1950s\t30\n{HOSTILE}\t10")
    page.get_by_text("Rewards", exact=True).click()
    page.get_by_label("Reward for a new name").fill("0.25")
    expect(page.locator(".preview")).to_contain_text("10.00 USD")
    expect(page.locator(".preview")).to_contain_text(f"{HOSTILE}: 10")
    inspect(page, "campaign-new")
    page.get_by_role("button", name="Save as a draft").click()
    expect(page.get_by_text("This is a draft")).to_be_visible()

    page.get_by_role("link", name="Campaigns").click()
    inspect(page, "campaigns")
    page.get_by_role("button", name="New campaign").click()
    page.get_by_text("Copy an earlier campaign").click()
    page.get_by_role("link", name="Name a film, by decade").click()
    expect(page.get_by_label("Value 2", exact=True)).to_have_value(HOSTILE)
    expect(page.get_by_label("Share 2", exact=True)).to_have_value("10")


def test_a_worker_without_scripts_joins_warms_up_answers_and_is_paid(page, new_page, actor, tmp_path):
    campaign = start(actor, reward=TEN_CENTS, extra_fields=[{"name": "Director", "required": False}])
    page.goto(f"{campaign.get_absolute_url()}entities/known/")
    (tmp_path / "known.csv").write_text(WARM_UP_TABLE)
    page.get_by_label("File").set_input_files(tmp_path / "known.csv")
    page.get_by_label("warm-up").check()
    page.get_by_role("button", name="Load", exact=True).click()
    expect(page.get_by_text("7 are in the warm-up")).to_be_visible()
    inspect(page, "known-names")
    page.get_by_role("link", name="Invitations").click()
    page.get_by_role("button", name="Make the link").click()
    link = page.locator("#open-link").inner_text()
    inspect(page, "invitations")

    phone = new_page(viewport=PHONE, java_script_enabled=False)
    phone.goto(link)
    phone.get_by_label("e-mail address").fill("worker@people.example")
    phone.get_by_role("button", name="I agree").click()
    for name, value in WARM_UP.items():
        phone.get_by_label(name).select_option(value)
    phone.get_by_role("button", name="Continue").click()
    send(phone, "vertigo", "1950s")
    expect(phone.get_by_role("status")).to_contain_text("We already have “Vertigo”")
    send(phone, "Rashomon", "1950s")
    expect(phone.get_by_text("0.10 USD earned")).to_be_visible()
    phone.get_by_role("button", name="I don't know any").click()
    expect(phone.get_by_role("heading", name="All done")).to_be_visible()
    assert not phone.context.cookies()

    page.get_by_role("link", name="Payments").click()
    page.get_by_role("button", name="Make a payout of 0.10").click()
    confirm(page)
    with page.expect_download() as download:
        page.get_by_role("link", name=re.compile("^Payout")).click()
    assert re.search(r"worker@people.example.*,0.10,", download.value.path().read_text())
    inspect(page, "payments")


def test_every_page_of_a_worker(new_page, actor):
    campaign = start(
        actor, crowd_of(actor.workspace, 1), target={"1950s": 1, HOSTILE: 1, "1920s": 0}, check_share=3
    )
    say(hire(campaign), HOSTILE)
    page = new_page()
    page.goto(campaign.workers.earliest("pk").path)
    inspect(page, "worker-consent")
    page.get_by_role("button", name="I agree").click()
    expect(page.get_by_role("heading", name="Is this right?")).to_be_visible()
    inspect(page, "worker-check")
    page.get_by_role("button", name="Right").click()
    inspect(page, "worker-task")
    send(page, "Aliens", HOSTILE)
    page.get_by_role("link", name="Opt out for good").click()
    inspect(page, "worker-stop")
    page.get_by_role("button", name="Opt out").click()
    expect(page.get_by_role("heading", name="You have opted out")).to_be_visible()


def test_reviews_work_from_the_keyboard_and_a_merge_can_be_undone(page, actor):
    campaign = start(actor, size=20)
    first, second, suspect = hire(campaign, 3)
    for name in ("Dune", "Star Wars: The Empire Strikes Back"):
        say(first, name, "1980s")
    say(second, "Dune", "1950s")
    say(second, "The Empire Strikes Back", "1980s")
    say(second, "Doubted")
    say(suspect, "Made Up")
    with lock_campaign(campaign.pk) as locked:
        Entity.objects.filter(name="Doubted").update(state=Entity.State.FLAGGED)
        Worker.objects.filter(pk=suspect.pk).update(state=Worker.State.PAUSED)
        checks.withdraw_entities(locked, suspect)
        locked.update_list()

    page.goto(f"{campaign.get_absolute_url()}review/")
    for left, question, key in [
        (4, "trusted", "y"),
        (3, "Is this right", "n"),
        (2, "the same", "n"),
        (1, "the same", "y"),
    ]:
        expect(page.get_by_role("link", name=f"Review ({left})")).to_be_visible()
        expect(page.get_by_role("heading", name=question)).to_be_visible()
        page.wait_for_load_state()
        if left % 2 == 0:
            inspect(page, f"review-{left}")
        page.keyboard.press(key)
    expect(page.get_by_text("Nothing needs your decision")).to_be_visible()
    assert named(campaign) == ["Dune", "Dune", "Made Up", "Star Wars: The Empire Strikes Back"]

    page.get_by_role("link", name="Entities").click()
    inspect(page, "entities")
    page.get_by_role("link", name="Star Wars").click()
    inspect(page, "entity")
    page.get_by_role("button", name="Separate").click()
    expect(page.get_by_text("is an entity of its own")).to_be_visible()
    page.get_by_label("Merge it into").fill("empire")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Merge").click()
    expect(page.get_by_text("is merged")).to_be_visible()
    assert entity(campaign, "Star Wars: The Empire Strikes Back").root.name == "The Empire Strikes Back"
    assert not curation.open_reviews(campaign).exists()


def test_the_dashboard_forecasts_and_offers_a_way_out_of_a_dry_value(page, actor):
    campaign = start(actor, target={HOSTILE: 1, "1980s": 1}, size=40, reward=TEN_CENTS)
    crowd = hire(campaign, 5, simulated=True)
    for number in range(20):
        say(crowd[number % 5], distinct_name(number), "1980s")
    say(crowd[0], "Vertigo", HOSTILE)
    page.goto(campaign.get_absolute_url())
    expect(page.get_by_text("Finishing should take")).to_be_visible()
    inspect(page, "forecast")
    for worker in crowd:
        while hasattr(task := task_of(worker), "pk"):
            answering.pass_task(worker, task.pk)

    page.reload()
    expect(page.get_by_text("Everybody who came has finished")).to_be_visible()
    expect(page.get_by_role("heading", name="The list over time")).to_be_visible()
    expect(page.get_by_text("should take")).to_have_count(0)
    page.get_by_text("What is this?").click()
    expect(page.get_by_text("KL divergence")).to_be_visible()
    inspect(page, "dashboard")
    page.get_by_role("button", name="Move its share").first.click()
    confirm(page)
    expect(page.get_by_text("has gone to the other values")).to_be_visible()
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()

    page.get_by_role("link", name="Workers", exact=True).click()
    inspect(page, "workers")
    page.get_by_role("link", name=crowd[0].alias).click()
    inspect(page, "worker")
    page.get_by_role("button", name="Block").click()
    confirm(page)
    expect(page.get_by_role("button", name="Reinstate")).to_be_visible()
    assert fresh(crowd[0]).earned == 0


def test_a_batch_is_previewed_then_confirmed(page, actor, settings, mailoutbox):
    settings.MUSTER_URL, settings.MUSTER_CAN_MAIL = "https://muster.example", True
    campaign = start(actor, crowd_of(actor.workspace, 2, email="p{}@people.example"))
    page.goto(f"{campaign.get_absolute_url()}invitations/")
    page.get_by_label("A note of your own").fill("It takes five minutes.")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".letter")).to_contain_text("It takes five minutes.")
    inspect(page, "send")
    assert not mailoutbox
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("Sent", exact=True)).to_have_count(2)
    assert [letter.to for letter in mailoutbox] == [["p0@people.example"], ["p1@people.example"]]
