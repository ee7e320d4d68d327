"""Simulated workers, who go through the same services as people do."""

import random

from collection.demo.community import BIRDS, favourite_habitat, values_of
from collection.models import Campaign, Task, Worker
from collection.services.working import answering, assigning, consent, planning

Repertoire = list[str]


def repertoire(worker: Worker, rng: random.Random) -> Repertoire:
    """Birds as they come to mind: famous ones first, and most from the garden or their favourite habitat."""
    favourite = favourite_habitat(worker.person.author_id if worker.person else worker.pseudonym)
    ease = {
        bird: rng.random() * (3 if habitat in ("garden", favourite) else 1) / (rank + 3)
        for habitat, birds in BIRDS.items()
        for rank, bird in enumerate(birds)
    }
    return sorted(ease, key=ease.__getitem__, reverse=True)[:45]


def do_one_task(worker: Worker, unsaid: Repertoire, rng: random.Random) -> None:
    task = assigning.next_task(worker).next
    if not isinstance(task, Task):
        return
    if task.entity:
        if rng.random() < 0.5:
            answering.pass_task(worker, task.pk)
        else:
            answering.judge(worker, task.pk, right=task.entity.values == values_of(task.entity.name.lower()))
        return
    asked = task.campaign.scheme.asked(task.values)
    unlisted = (bird for bird in unsaid if bird.capitalize() not in task.avoid)
    fitting = (
        bird
        for bird in unlisted
        if all(value in (asked[name] or [value]) for name, value in values_of(bird).items())
    )
    if bird := next(fitting, None):
        unsaid.remove(bird)
        answering.answer(worker, task.pk, bird.capitalize(), values_of(bird))
    else:
        answering.pass_task(worker, task.pk)


def simulate(campaign: Campaign, workers: list[Worker], rounds: int) -> None:
    rng = random.Random(0)
    campaign.workers.filter(pk__in=[worker.pk for worker in workers]).update(simulated=True)
    repertoires = {worker: repertoire(worker, rng) for worker in workers}
    for worker in workers:
        consent.agree(worker, consent.version_of(consent.text_for(campaign)))
    for _ in range(rounds):
        planning.make_plan(campaign)
        for worker, unsaid in repertoires.items():
            if rng.random() < 0.7:
                do_one_task(worker, unsaid, rng)
        campaign.refresh_from_db()
        if campaign.state == Campaign.State.COMPLETE:
            break
