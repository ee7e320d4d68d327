from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from muster.workspaces.models import Workspace


class Pool(models.Model):
    """A pool without a manifest is provisional: it lasts only while an import into it is under way.

    A manifest has `linking` (the language, pipeline, embedding model and graph folders that the index was
    built with) and `segments` (each one's folder name, and the range of post ids that it covers).
    """

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="pools")
    name = models.CharField(max_length=100)
    language = models.CharField(max_length=10, default="en")
    pipeline = models.CharField(max_length=100, blank=True, help_text="An installed spaCy pipeline.")
    embedding_model = models.CharField(
        max_length=500, blank=True, help_text="One of MUSTER_EMBEDDING_MODELS."
    )
    wordnet = models.BooleanField(default=True, help_text="Whether to use it, if the pool is in English.")
    manifest = models.JSONField(default=dict, blank=True, help_text="The index that is being served.")
    departed = models.JSONField(
        default=list, blank=True, help_text="Ids of people who are gone, but may still be in index files."
    )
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
        """The subject of the jobs that change the manifest. Jobs with one subject run one at a time."""
        return f"pool:{self.pk}"
