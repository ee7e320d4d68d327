from django.db import transaction
from django.utils import timezone
from playwright.sync_api import expect

from collection.models import RestoreHold
from collection.services.inviting import invitations
from recruit.models import Import, Person
from tests.browser.conftest import inspect
from tests.collection.campaigning import TEN_CENTS, crowd_of, fresh, hire, say, start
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


def test_an_owner_reviews_what_a_restore_holds(page, actor, settings):
    settings.MUSTER_URL, settings.MUSTER_CAN_MAIL = "https://muster.example", True
    campaign = start(actor, crowd_of(actor.workspace, 3, email="p{}@people.example"), reward=TEN_CENTS)
    worker = hire(campaign)
    say(worker, "Vertigo")
    with transaction.atomic():
        invitations.send(
            actor, campaign, invitations.Mailing(), campaign.workers.values_list("pk", flat=True)
        )
        RestoreHold.objects.create(workspace=actor.workspace, backup_made_at=timezone.now())
    page.reload()
    page.get_by_role("link", name="review them").click()
    page.get_by_label("has been paid 0.10").check()
    inspect(page, "restore-hold")
    page.get_by_role("button", name="Release mail and payouts").click()
    expect(page.get_by_text("no longer held")).to_be_visible()
    assert fresh(worker).paid == TEN_CENTS
