"""The warm-up: known entities to label, which screen out careless workers and start their model."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import count

from collection.checking import passes_warm_up
from collection.models import Entity, Worker
from collection.services.working.worker_requests import needs_qualifying, worker_request
from collection.target import ValueId

TRIES = 2
QUESTIONS = 20


def questions(worker: Worker) -> list[Entity]:
    """The same ones whenever this try is shown, and a fresh draw for the next."""
    known = Entity.objects.filter(
        campaign=worker.campaign_id, state=Entity.State.KNOWN, in_qualification=True
    )
    pool = list(known.select_related("combination").order_by("pk"))
    rng = random.Random(f"{worker.pk} {worker.failed_tries}")
    rng.shuffle(pool)
    # The values take turns, so that no one guess fits most of the questions.
    turns: defaultdict[str, Iterator[int]] = defaultdict(count)
    drawn = sorted(pool, key=lambda entity: next(turns[first_value(entity)]))[:QUESTIONS]
    rng.shuffle(drawn)
    return drawn


def first_value(entity: Entity) -> ValueId:
    """The warm-up asks only for the first attribute."""
    return entity.combination.key.partition(",")[0] if entity.combination else ""


def submit(worker: Worker, attempt: int, labels: Mapping[int, str]) -> Worker:
    """Mark a try, from a value for each entity that they know. Sending one try twice uses it once."""
    with worker_request(worker) as request:
        worker = request.worker
        if (
            not (worker.consented and needs_qualifying(worker.campaign, worker))
            or attempt != worker.failed_tries
        ):
            return worker
        asked = questions(worker)
        truths = [request.locked.scheme.values[first_value(entity)].name for entity in asked]
        given = [labels.get(entity.pk, "") for entity in asked]
        if passes_warm_up(truths, given):
            worker.qualified = True
            shown = [first_value(entity) for entity in asked]
            for value, truth, label in zip(shown, truths, given, strict=True):
                if label == truth:
                    request.tally.record_label(value, shown)
        else:
            worker.failed_tries += 1
            if worker.failed_tries >= TRIES:
                worker.state = Worker.State.UNQUALIFIED
        worker.save(update_fields=["qualified", "failed_tries", "state"])
        return worker
