"""Having another process read an import's files, while the import's own job stores what has been read.

The batches pass through files in the home folder. The same files always give the same batches, so the
import's job can read any of them itself. It does so if no process is free, or if the other one stops early,
and it then meets the same error or question.
"""

import pickle
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from functools import partial
from itertools import count, islice
from pathlib import Path

from django.utils import timezone

from muster.errors import MusterError
from muster.jobs import execution
from muster.jobs.execution import Run
from muster.jobs.models import Job
from muster.jobs.services import end, enqueue
from recruit.models import Import
from recruit.services.bulk import less_garbage_collection
from recruit.services.imports.steps.batches import Batch, read_files
from recruit.services.pools.schedule import READ
from recruit.services.pools.temporary_data import batch_folder, remove_batches

# The first batch is read twice, and the rest pass through files. Below about five batches that gains nothing.
WORTHWHILE_BYTES = 128 * 2**20
# Only the import's job can store posts, so it builds no segment that a free process would take.
LEFT_TO_OTHERS = timedelta(seconds=0.5)


def with_help(run: Run, origin: Import, own_batches: Iterator[Batch]) -> Iterator[Batch]:
    """Yield the same as `own_batches`, which is advanced only for what no other process reads."""
    before = origin.file_stamps()
    yield from _from_either_process(run, own_batches)
    # The two processes open the files at different times, and must not each supply part of another version.
    if changed := origin.file_stamps().items() ^ before.items():
        name = min(changed)[0].name
        raise MusterError(f"{name} changed while it was being imported. Try again once it is complete.")


def _from_either_process(run: Run, own_batches: Iterator[Batch]) -> Iterator[Batch]:
    remove_batches(run.job)  # An earlier attempt may have left some.
    batch_folder(run.job).mkdir(parents=True, exist_ok=True)
    reader = enqueue(run.actor, READ, "Read posts", {}, parent=run.job, visible=False)
    # Reading and storing the first batch gives a free process the time to take the job.
    yield (batch := next(own_batches))
    end(Job.objects.filter(pk=reader.pk, state=Job.State.QUEUED), Job.State.CANCELLED)
    for number in count(1):
        if batch.is_last:
            return
        _wait_for(run, reader, path := _path(reader, number))
        try:
            batch = pickle.loads(path.read_bytes())
        except FileNotFoundError:  # The reader has stopped, or an erasure has discarded its batches.
            yield from islice(own_batches, number - 1, None)
            return
        path.unlink(missing_ok=True)
        yield batch


@less_garbage_collection()
def run_reader(run: Run) -> None:
    """Save all the batches of the parent job's import, apart from the first."""
    origin = Import.objects.filter(job=run.job.parent_id, state=Import.State.WORKING).first()
    # A second attempt would start from the beginning, so the import's job may as well read for itself.
    if origin is None or run.job.attempt > 1:
        return
    batches = read_files(origin.request, partial(run.report, activity="Reading posts"))
    with suppress(MusterError, OSError):
        for number, batch in enumerate(islice(batches, 1, None), 1):
            path = _path(run.job, number)
            draft = path.with_suffix(".draft")
            draft.write_bytes(pickle.dumps(batch))
            draft.rename(path)


def _path(reader: Job, number: int) -> Path:
    return batch_folder(reader) / f"{reader.pk}-{number}"


def _wait_for(run: Run, reader: Job, path: Path) -> None:
    """Do the import's other jobs until the batch is there, or the reader has ended."""
    while not path.exists() and not reader.ended:
        queued = run.job.children.filter(state=Job.State.QUEUED, due_at__lt=timezone.now() - LEFT_TO_OTHERS)
        # The jobs are listed before the attempt is checked, so that none of them can be a later attempt's.
        untaken = list(queued.order_by("pk"))
        run.update()
        # A segment can take minutes to build, and cancelling the import must stop that too.
        execution.run_one_or_pause(untaken, lambda *progress: run.update())
        reader.refresh_from_db()
