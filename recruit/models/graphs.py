from django.db import models
from django.urls import reverse
from django.utils import timezone

from muster.jobs.models import Job
from muster.workspaces.models import Workspace
from recruit.models.pools import Pool


class StoredGraph(models.Model):
    """A graph that was added from a file. Its folder never changes once it is ready."""

    class Kind(models.TextChoices):
        WIKIDATA = "wikidata", "Wikidata dump"
        SKOS = "skos", "SKOS vocabulary"
        TABLE = "table"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="graphs")
    pools = models.ManyToManyField(Pool, related_name="graphs", blank=True)
    job = models.OneToOneField(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    name = models.CharField(max_length=100)
    language = models.CharField(max_length=10)
    kind = models.CharField(max_length=10, choices=Kind, blank=True)
    folder = models.CharField(max_length=50, help_text="Under MUSTER_HOME/graphs.")
    source = models.TextField(blank=True, help_text="The file to read, until it has been read.")
    choices = models.JSONField(default=dict, blank=True, help_text="How to read it, if it is a table.")
    tables = models.JSONField(default=list, blank=True, help_text="The columns that are used and ignored.")
    ready = models.BooleanField(default=False)
    concept_count = models.PositiveIntegerField(default=0)
    notes = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "graph"
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["workspace", "name"], name="one_graph_a_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("recruit:graph", args=[self.workspace.slug, self.pk])

    @property
    def state(self) -> str:
        """Ready, paused, building, failed, cancelled or damaged. A paused one awaits confirmation."""
        if self.ready:
            return "ready"
        if self.source and self.tables and not self.job_id:
            return "paused"
        if not (self.source and self.job):
            return "damaged"
        return self.job.state if self.job.ended else "building"


class LiveGraph(models.Model):
    """A pool's permission to send its phrases to a service, and the graph that is made of the answers."""

    class Service(models.TextChoices):
        WIKIDATA = "wikidata"
        GOOGLE = "google"

    pool = models.ForeignKey(Pool, models.CASCADE, related_name="live_graphs")
    service = models.CharField(max_length=10, choices=Service)
    contact = models.CharField(max_length=200, blank=True, help_text="Sent in the User-Agent header.")
    sealed_key = models.TextField(blank=True, editable=False)
    folder = models.CharField(max_length=50, blank=True, help_text="Empty while nothing has been found.")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["pool", "service"], name="one_live_graph_a_service")]

    def __str__(self) -> str:
        return f"{self.get_service_display()} for {self.pool}"


class LookUp(models.Model):
    """What a service said about a phrase. A miss is kept as well, so that it is not asked again."""

    graph = models.ForeignKey(LiveGraph, models.CASCADE, related_name="look_ups")
    language = models.CharField(max_length=10)
    phrase = models.TextField()
    found = models.BooleanField()
    concepts = models.JSONField(default=list, blank=True, help_text="Its senses, then their types.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "look-up"
        constraints = [
            models.UniqueConstraint(fields=["graph", "language", "phrase"], name="one_look_up_a_phrase")
        ]

    def __str__(self) -> str:
        return self.phrase
