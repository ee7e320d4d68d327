"""Renaming a value, which tallies, priors and tasks know by its name."""

import json
from collections import defaultdict

from collection.estimation import Tally
from collection.models import Campaign, Task, Value, Worker
from collection.services.campaigns.terms import check_value_name, require
from collection.services.locked_campaign import LockedCampaign, editing
from muster.queries import undecoded
from muster.workspaces.access import Actor

BATCH = 500


def rename(actor: Actor, campaign: Campaign, old: str, new: str) -> None:
    new = " ".join(new.split())
    check_value_name(new, "name")
    with editing(actor, campaign.pk) as locked:
        value = locked.value_named(old)
        others = {other.name.casefold() for other in locked.values.values() if other != value}
        require(new.casefold() not in others, "name", f"There is already a value “{new}”.")
        actor.audit("renamed the value", f"{value} to {new}, in {campaign}")
        respell(locked, value, new)


def respell(locked: LockedCampaign, value: Value, new: str) -> None:
    campaign, old = locked.campaign, value.name
    workers = list(campaign.workers.only("campaign", "tally", "affinities"))
    for worker in workers:
        worker.tally = Tally.from_json(worker.tally).renamed(old, new).to_json()
        if worker.affinities and old in worker.affinities:
            worker.affinities[new] = worker.affinities.pop(old)
    Worker.objects.bulk_update(workers, ["tally", "affinities"], BATCH)

    # Tasks are many and their menus few, and workers wait until this ends.
    menus = defaultdict(list)
    for menu, pk in campaign.tasks.filter(values__isnull=False).values_list(undecoded("values"), "pk"):
        menus[menu].append(pk)
    for menu, tasks in menus.items():
        if old in (asked := json.loads(menu)):
            renamed = [new if name == old else name for name in asked]
            for start in range(0, len(tasks), BATCH):
                Task.objects.filter(pk__in=tasks[start : start + BATCH]).update(values=renamed)

    value.name, campaign.plan = new, {}
    value.save(update_fields=["name"])
    campaign.save(update_fields=["plan"])
