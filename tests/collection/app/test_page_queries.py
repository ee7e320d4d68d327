import re

from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext

from collection.models import Batch, Message
from collection.services.paying import payouts
from collection.services.workers import workers
from tests.collection.campaigning import TEN_CENTS, crowd_of, distinct_name, say, start, task_of

TABS = [
    "",
    "outlook/",
    "edit/",
    "workers/",
    "entities/",
    "entities/known/",
    "review/",
    "invitations/",
    "payments/",
]
MODELS = (
    "campaign value worker consent task entity block answer review ledgerentry payout payment batch message"
)


def grow(actor, campaign, people):
    """More of everything: campaigns, workers, entities, spellings, reviews, messages and payouts."""
    start(actor)
    hired = workers.enrol(actor, campaign, crowd_of(actor.workspace, people))
    campaign.workers.update(consented=True)
    batch = Batch.objects.create(campaign=campaign, channel="email")
    for place, worker in enumerate(hired):
        Message.objects.create(batch=batch, worker=worker, reminder=False)
        say(worker, distinct_name(worker.pk))
        say(worker, "Vertigo" + "!" * place, ["1950s", "1980s"][place % 2], task_of(worker))
    payouts.pay_out(actor, campaign, "plain")


def test_no_page_makes_more_queries_as_its_data_grows(actor, admin_client):
    campaign = start(actor, size=200, reward=TEN_CENTS)
    grow(actor, campaign, 4)
    vertigo = campaign.entities.filter(name__startswith="Vertigo").earliest("pk")
    pages = [
        *(campaign.get_absolute_url() + tab for tab in TABS),
        *(actor.workspace.get_absolute_url() + page for page in ("", "campaigns/", "campaigns/new/")),
        *(f"/admin/collection/{model}/" for model in MODELS.split()),
        vertigo.get_absolute_url(),
        vertigo.worker.get_absolute_url(),
    ]

    def queries():
        counts = {}
        for page in pages:
            cache.clear()
            with CaptureQueriesContext(connection) as made:
                assert admin_client.get(page).status_code == 200, page
            counts[page] = len(made)
        return counts

    before = queries()
    grow(actor, campaign, 10)
    assert queries() == before


def test_older_payouts_are_a_link_away(actor, admin_client):
    campaign = start(actor, reward=TEN_CENTS)
    made = [str(campaign.payouts.create(kind="plain", total=TEN_CENTS)) for _ in range(12)][::-1]
    path = f"{campaign.get_absolute_url()}payments/"
    first = admin_client.get(path).text
    second = admin_client.get(path + re.search(r'href="([^"]+)">Older', first)[1]).text
    assert [re.findall(r"Payout \d+", page) for page in (first, second)] == [made[:10], made[10:]]
