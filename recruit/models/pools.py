from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from muster.workspaces.models import Workspace


class Pool(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="pools")
    name = models.CharField(max_length=100)
    language = models.CharField(max_length=10, default="en")
    pipeline = models.CharField(max_length=100, blank=True, help_text="An installed spaCy pipeline.")
    manifest = models.JSONField(default=dict, blank=True, help_text="The index that is being served.")
    post_count = models.PositiveIntegerField(default=0)
    person_count = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["workspace", "name"], name="one_pool_a_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("recruit:pool", args=[self.workspace.slug, self.pk])

    @property
    def folder(self) -> Path:
        return Path(settings.MUSTER_HOME, "pools", str(self.pk))

    @property
    def subject(self) -> str:
        """What the jobs that change the manifest share, so that they run one at a time."""
        return f"pool:{self.pk}"
