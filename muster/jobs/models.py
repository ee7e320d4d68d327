from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone

from muster.jobs.details import Details, details_of
from muster.workspaces.models import Workspace


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued", "Waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Queue(models.TextChoices):
        SHORT = "short"
        LONG = "long"
        # For jobs that wait on a server that a user named. Each gets a thread of its own.
        OUTSIDE = "outside"

    UNFINISHED = (State.QUEUED, State.RUNNING)
    STOPPED = (State.FAILED, State.CANCELLED)

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="jobs")
    parent = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="children")
    kind = models.CharField(max_length=50)
    title = models.TextField()
    arguments = models.JSONField(default=dict, blank=True)
    queue = models.CharField(max_length=10, choices=Queue)
    subject = models.CharField(max_length=50, blank=True, help_text="Jobs on one subject run one at a time.")
    visible = models.BooleanField(default=True, help_text="Housekeeping is not shown to requesters.")

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempt = models.PositiveIntegerField(default=0)
    crashes = models.PositiveIntegerField(default=0)
    cancelling = models.BooleanField(default=False)
    due_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True, blank=True)
    leased_until = models.DateTimeField(null=True, blank=True)

    progress = models.FloatField(default=0)
    activity = models.TextField(blank=True)
    checkpoint = models.JSONField(default=dict, blank=True)
    result = models.JSONField(default=dict, blank=True)
    error = models.TextField(blank=True)
    traceback = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["state", "due_at"]), models.Index(fields=["subject", "state"])]
        constraints = [
            models.UniqueConstraint(
                fields=["subject"],
                condition=models.Q(state="running") & ~models.Q(subject=""),
                name="one_running_job_a_subject",
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("jobs:job", args=[self.workspace.slug, self.pk])

    @property
    def ended(self) -> bool:
        return self.state not in self.UNFINISHED

    @cached_property
    def details(self) -> Details:
        return details_of(self)

    @property
    def can_retry(self) -> bool:
        return self.state in self.STOPPED and not self.details.obstacle
