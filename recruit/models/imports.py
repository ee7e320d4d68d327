from django.db import models
from django.urls import reverse
from django.utils import timezone

from muster.jobs.models import Job
from recruit.models.pools import Pool


class Import(models.Model):
    class State(models.TextChoices):
        WORKING = "working"
        DONE = "done"
        FAILED = "failed"
        UNDONE = "undone"

    pool = models.ForeignKey(Pool, models.CASCADE, related_name="imports")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    title = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.WORKING)
    added = models.PositiveIntegerField(default=0)
    skipped = models.PositiveIntegerField(default=0)
    report = models.JSONField(default=list, blank=True, help_text="Reasons and line numbers, never content.")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("recruit:import", args=[self.pool.workspace.slug, self.pk])
