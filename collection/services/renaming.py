"""Renaming a value, which tallies, priors and tasks know by its name."""

from collection.estimation import Tally
from collection.models import Campaign, Task, Value, Worker
from collection.services.desk import Desk, editing
from collection.services.terms import check_value_name, require
from muster.workspaces.access import Actor

BATCH = 500


def rename(actor: Actor, campaign: Campaign, old: str, new: str) -> None:
    new = " ".join(new.split())
    check_value_name(new, "name")
    with editing(actor, campaign.pk) as desk:
        value = desk.value_named(old)
        others = {other.name.casefold() for other in desk.values.values() if other != value}
        require(new.casefold() not in others, "name", f"There is already a value “{new}”.")
        actor.audit("renamed the value", f"{value} to {new}, in {campaign}")
        respell(desk, value, new)


def respell(desk: Desk, value: Value, new: str) -> None:
    campaign, old = desk.campaign, value.name
    workers = list(campaign.workers.only("campaign", "tally", "affinities"))
    for worker in workers:
        worker.tally = Tally.from_json(worker.tally).renamed(old, new).to_json()
        if worker.affinities and old in worker.affinities:
            worker.affinities[new] = worker.affinities.pop(old)
    Worker.objects.bulk_update(workers, ["tally", "affinities"], BATCH)

    asking = campaign.tasks.filter(values__isnull=False).only("campaign", "values")
    tasks = [task for task in asking.iterator() if old in (task.values or ())]
    for task in tasks:
        task.values = [new if name == old else name for name in task.values or ()]
    Task.objects.bulk_update(tasks, ["values"], BATCH)

    value.name, campaign.plan = new, {}
    value.save(update_fields=["name"])
    campaign.save(update_fields=["plan"])
