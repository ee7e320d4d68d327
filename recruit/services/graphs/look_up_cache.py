"""The cache of live look-ups, and the graph that a pool's answers make."""

import hashlib
import shutil

import numpy as np
from django.db.models import QuerySet

from muster.jobs.execution import Run
from muster.locking import locked
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.graph import Concept, Graph
from recruit.graph.providers import combine
from recruit.models import LiveGraph, LookUp, Pool
from recruit.services.bulk import slices
from recruit.services.graphs import graph_files
from recruit.services.locks import pool_transaction
from recruit.services.pools import pools
from recruit.services.pools.indexes import open_index
from recruit.services.pools.linkers import Linking, current_linking, graph_folder, wanted_linking

LIVE = "/live-"


def empty(actor: Actor, graph: LiveGraph) -> None:
    _drop(actor, graph, graph.look_ups.all(), "emptied the cache of look-ups in")


def forget(actor: Actor, look_up: LookUp) -> None:
    """Delete one look-up. The audit trail outlasts erasures, so it does not name the phrase."""
    _drop(actor, look_up.graph, LookUp.objects.filter(pk=look_up.pk), "forgot a look-up in")


def _drop(actor: Actor, graph: LiveGraph, rows: QuerySet[LookUp], action: str) -> None:
    actor.require(Role.EDITOR, graph.pool.workspace_id)
    with locked(Pool, graph.pool_id) as pool:
        rows.delete()
        if update_folder_names(pool):
            pools.relink_if_needed(pool)
        actor.audit(action, graph)


def forget_unused(run: Run, pool: Pool) -> bool:
    """Drop the phrases that no post has any longer, and say whether a graph has lost one."""
    cached = list(LookUp.objects.filter(graph__pool=pool).values_list("pk", "language", "phrase", "found"))
    if not cached:
        return False
    index = open_index(pool)
    language = index.linker.language
    uses = index.frequencies(np.array([language.key(phrase) for _, _, phrase, _ in cached], np.uint64))
    unused = {
        pk: found
        for (pk, code, _, found), posts in zip(cached, uses, strict=True)
        if code != language.code or not posts
    }
    with pool_transaction(run, pool.pk) as current:
        for ids in slices(list(unused)):
            LookUp.objects.filter(pk__in=ids).delete()
        return any(unused.values()) and update_folder_names(current)


def serves_outdated_live_graph(pool: Pool) -> bool:
    """Whether the index uses a superseded live graph, as it does after a cancelled relink."""
    old = set(current_linking(pool)["graphs"]) - set(wanted_linking(pool)["graphs"])
    return any(LIVE in folder for folder in old)


def update_folder_names(pool: Pool) -> bool:
    """Name each live graph's folder after the answers that it is to hold, and say whether a name changed."""
    changed = 0
    for graph in LiveGraph.objects.filter(pool=pool):
        answers = list(_answers(graph, pool).values_list("pk", flat=True))
        digest = hashlib.blake2b(repr(answers).encode(), digest_size=8).hexdigest()
        folder = f"{pool.workspace_id}{LIVE}{digest}" if answers else ""
        changed += LiveGraph.objects.filter(pk=graph.pk).exclude(folder=folder).update(folder=folder)
    return bool(changed)


def prepare_relink(run: Run, pool: Pool) -> Linking:
    """Compile the pool's live graphs, and return how to link it. The checkpoint protects the graphs."""
    with pool_transaction(run, pool.pk) as current:
        update_folder_names(current)
        linking = wanted_linking(current)
        run.update(checkpoint={"graphs": linking["graphs"]})
        answers = {
            graph.folder: list(_answers(graph, current).values_list("concepts", flat=True))
            for graph in current.live_graphs.exclude(folder="")
        }
    for folder, rows in answers.items():
        if graph_files.is_damaged(folder):
            shutil.rmtree(graph_folder(folder), ignore_errors=True)
            concepts = combine(Concept(**record) for row in rows for record in row)
            Graph.build(concepts, linking["language"]).save(graph_folder(folder))
    return linking


def _answers(graph: LiveGraph, pool: Pool) -> QuerySet[LookUp]:
    return graph.look_ups.filter(language=pool.language, found=True).order_by("pk")
