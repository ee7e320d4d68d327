"""Getting a pool ready for a command, which has no job runner to rebuild its index."""

from muster.commands import MusterCommand
from muster.workspaces.access import Actor
from recruit.models import Pool
from recruit.services.pools import pools
from recruit.services.pools.indexes import RebuildingError, open_index
from recruit.services.pools.schedule import finish_upkeep


def open_pool(command: MusterCommand, actor: Actor, name: str) -> Pool:
    pool = pools.find(actor, name)
    try:
        if not open_index(pool).outdated:
            return pool
        command.stderr.write(f"Bringing the index of {pool} up to date.")
    except RebuildingError:
        command.stderr.write(f"An index file of {pool} is missing or damaged. Rebuilding it from the posts.")
    with command.progress() as watcher:
        finish_upkeep(pool, watcher)
    pool.refresh_from_db()
    return pool
