"""Graphs' folders, grouped by workspace. A folder is kept for as long as anything refers to it."""

import shutil

from muster.jobs.models import Job
from recruit.graph import DamagedError
from recruit.models import LiveGraph, Pool, StoredGraph
from recruit.services.locks import lock_all_pools
from recruit.services.pools.linkers import WORDNET, current_linking, graph_folder, load_graph, wanted_linking


def is_damaged(folder: str) -> bool:
    try:
        load_graph(folder)
    except DamagedError:
        return True
    return False


def disable_damaged_graphs(pool: Pool) -> bool:
    """Stop using the pool's graphs whose files are lost, and say whether its index needs one of them."""
    serving = set(current_linking(pool)["graphs"])
    damaged = set(filter(is_damaged, {*serving, *wanted_linking(pool)["graphs"]} - {WORDNET}))
    StoredGraph.objects.filter(folder__in=damaged).update(ready=False)
    return bool(damaged & serving)


def delete_unused(workspace_id: int) -> None:
    """Delete the workspace's graph folders that no graph, index or running job refers to."""
    paths = list(graph_folder(str(workspace_id)).glob("*"))
    if not paths:
        return
    with lock_all_pools(workspace_id):
        graphs = StoredGraph.objects.filter(workspace=workspace_id)
        referenced = set(graphs.values_list("folder", flat=True))
        live_graphs = LiveGraph.objects.filter(pool__workspace=workspace_id)
        referenced.update(live_graphs.values_list("folder", flat=True))
        for pool in Pool.objects.filter(workspace=workspace_id).exclude(manifest={}):
            referenced.update(current_linking(pool)["graphs"])
        # Work under way also has an upload, or a scratch folder, named after its graph.
        in_progress = list(graphs.exclude(source="").values_list("folder", flat=True))
        for job in Job.objects.filter(workspace=workspace_id, state=Job.State.RUNNING):
            in_progress += job.checkpoint.get("graphs", [])
    for path in paths:
        name = f"{workspace_id}/{path.name.lstrip('.')}"
        if name not in referenced and not name.startswith(tuple(in_progress)):
            shutil.rmtree(path, ignore_errors=True)
