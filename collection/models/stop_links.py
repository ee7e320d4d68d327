from django.db import models

from muster.workspaces.models import Workspace


class StopLink(models.Model):
    """An opt-out link that has outlived its worker, or the worker's row in a pool."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="stop_links")
    token = models.CharField(max_length=50, unique=True)
    record = models.JSONField(
        null=True, blank=True, help_text="The keyed hashes to exclude, or null once the person has left."
    )

    def __str__(self) -> str:
        return f"Opt-out link {self.pk}"
