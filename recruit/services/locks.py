"""The transactions in which pools are changed."""

from collections.abc import Iterator
from contextlib import contextmanager

from muster.jobs.execution import Run
from muster.locking import locked
from muster.workspaces.models import Workspace
from recruit.models import Pool


@contextmanager
def pool_transaction(run: Run, pk: int) -> Iterator[Pool]:
    """Lock the pool in a transaction that only the job's current attempt can commit."""
    with locked(Pool, pk) as pool:
        run.update()
        yield pool


@contextmanager
def lock_all_pools(workspace_id: int) -> Iterator[None]:
    """A transaction during which no import writes to any pool of the workspace."""
    with locked(Workspace, workspace_id):
        pools = Pool.objects.filter(workspace=workspace_id).order_by("pk")
        list(pools.select_for_update(no_key=True).values_list("pk"))
        yield
