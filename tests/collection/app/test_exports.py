import io
import json
from decimal import Decimal

import openpyxl
import pytest
from django.core.management import call_command

from collection.models import LedgerEntry
from collection.services.campaigns import exports
from collection.services.paying import payouts
from muster.errors import MusterError
from recruit.services.people import erasure
from tests.collection.campaigning import (
    TEN_CENTS,
    assert_sound,
    crowd_of,
    distinct_name,
    fresh,
    hire,
    say,
    start,
    task_of,
)


def download(client, campaign, name):
    response = client.get(f"{campaign.get_absolute_url()}export/{name}")
    assert response.status_code == 200
    return b"".join(response.streaming_content)


def test_entities_carry_their_provenance_and_text_stays_text(actor, owner_client):
    campaign = start(actor, extra_fields=[{"name": "State", "required": False}])
    worker = hire(campaign)
    say(worker, "=1+1", State="@home")
    [row] = json.loads(download(owner_client, campaign, "entities.json"))
    assert (row["name"], row["value"], row["State (field)"], row["worker"]) == (
        "=1+1",
        "1950s",
        "@home",
        worker.pseudonym,
    )
    assert b"'=1+1" in download(owner_client, campaign, "entities.csv")
    cell = openpyxl.load_workbook(io.BytesIO(download(owner_client, campaign, "entities.xlsx"))).active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    assert actor.workspace.audit_events.filter(action="exported the entities of").count() == 3


@pytest.mark.parametrize("table", exports.TABLES)
def test_every_table_has_its_rows_under_its_header(actor, owner_client, table):
    campaign = start(actor, crowd_of(actor.workspace, 1), reward=TEN_CENTS)
    campaign.workers.update(consented=True)
    say(campaign.workers.get(), "Vertigo")
    assert len(json.loads(download(owner_client, campaign, f"{table}.json"))) == 1


def test_a_campaigns_log_can_be_replayed(actor, owner_client, tmp_path):
    campaign = start(actor)
    first, second = hire(campaign, 2)
    task = task_of(second)
    say(first, "Rear Window")
    say(second, "rear-window", task=task)
    say(second, "=Aliens", "1980s")
    log, trace = tmp_path / "log.csv", tmp_path / "trace.jsonl"
    log.write_bytes(download(owner_client, campaign, "log.csv"))
    call_command("replay", str(log), "-k", "2", "--trace", str(trace), stdout=io.StringIO())
    turns = map(json.loads, trace.read_text().splitlines())
    assert {turn["entity"] for turn in turns if turn["collected"]} == {"Rear Window", "=Aliens"}


def test_payouts_are_exact_and_never_list_a_credit_twice(actor):
    campaign = start(actor, size=40, reward=Decimal("0.07"))
    plain, prolific = hire(campaign), hire(campaign, prolific_id="5f1a", origin="prolific")
    for number in range(6):
        say([plain, prolific][number % 2], distinct_name(number))
    assert (
        b"".join(exports.payout_file(actor, payouts.pay_out(actor, campaign, "prolific"))) == b"5f1a,0.21\n"
    )
    with pytest.raises(MusterError, match="Nothing is owed"):
        payouts.pay_out(actor, campaign, "prolific")
    say(prolific, "Vertigo")
    assert (
        b"".join(exports.payout_file(actor, payouts.pay_out(actor, campaign, "prolific"))) == b"5f1a,0.07\n"
    )
    assert b",0.21," in b"".join(exports.payout_file(actor, payouts.pay_out(actor, campaign, "plain")))
    assert_sound(campaign)


def test_the_ledger_cannot_be_rewritten(actor):
    say(hire(start(actor, reward=TEN_CENTS)), "Vertigo")
    entry = LedgerEntry.objects.get()
    for change in (
        entry.save,
        entry.delete,
        LedgerEntry.objects.all().delete,
        LedgerEntry.objects.all().update,
    ):
        with pytest.raises(TypeError, match="append-only"):
            change()


def test_an_erased_persons_answers_and_pay_stay_under_a_pseudonym(actor, owner_client):
    campaign = start(actor, crowd_of(actor.workspace, 1, name="Secret Name"), reward=TEN_CENTS)
    campaign.workers.update(consented=True)
    worker = campaign.workers.get()
    say(worker, "Vertigo")
    assert exports.on_person_export(worker.person)["campaigns"][0]["answers"][0]["name"] == "Vertigo"
    erasure.erase(actor, worker.person)
    assert fresh(worker).earned == TEN_CENTS
    assert owner_client.get(worker.path).status_code == 404
    for table in exports.TABLES:
        content = download(owner_client, campaign, f"{table}.csv")
        assert not any(trace in content for trace in (b"Secret Name", b"author-0", b"westerns"))
