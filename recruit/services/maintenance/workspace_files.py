import shutil

from muster.workspaces.models import Workspace
from recruit.services.pools import temporary_data, uploads
from recruit.services.pools.linkers import graph_folder


def remove(workspace: Workspace, **signal: object) -> None:
    """Remove the indexes, graphs, uploads and batches of a workspace that is being deleted."""
    for folder in [graph_folder(str(workspace.pk)), *(pool.folder for pool in workspace.pools.all())]:
        if folder.exists():
            shutil.rmtree(folder)
    for request in workspace.imports.values_list("request", flat=True):
        if upload := request.get("upload"):
            uploads.remove(upload)
    temporary_data.remove_all_batches(workspace.pk)
