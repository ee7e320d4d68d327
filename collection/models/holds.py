from django.db import models
from django.utils import timezone

from muster.errors import MusterError
from muster.workspaces.models import Workspace


class RestoreHold(models.Model):
    """While this exists, the workspace writes to nobody and lists no payout."""

    workspace = models.OneToOneField(Workspace, models.CASCADE, related_name="restore_hold")
    backup_made_at = models.DateTimeField()
    restored_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Hold on {self.workspace}"


def is_held(workspace_id: int) -> bool:
    return RestoreHold.objects.filter(workspace=workspace_id).exists()


def refuse_if_held(workspace_id: int) -> None:
    if is_held(workspace_id):
        raise MusterError("The site was restored, so mail and payouts are held until an owner reviews them.")
