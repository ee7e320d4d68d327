from django.db import models

from muster.jobs.models import Job
from recruit.models.pools import Pool


class Fetch(models.Model):
    """The progress of a fetch from a network. It is deleted, with its credential, once complete."""

    class Network(models.TextChoices):
        MASTODON = "mastodon"
        BLUESKY = "bluesky"

    pool = models.ForeignKey(Pool, models.CASCADE, related_name="fetches")
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    network = models.CharField(max_length=10, choices=Network)
    request = models.JSONField(default=dict)
    sealed_secret = models.TextField(blank=True, editable=False)
    cursor = models.JSONField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "fetches"

    def __str__(self) -> str:
        return f"{self.get_network_display()} into {self.pool}"


class FetchedRecord(models.Model):
    """A fetched record that is not yet imported. It is staged here so that a slow fetch blocks no import."""

    origin = models.ForeignKey("recruit.Import", models.CASCADE, related_name="fetched")
    kind = models.CharField(max_length=10)
    author_id = models.TextField(blank=True)
    fields = models.JSONField()

    def __str__(self) -> str:
        return f"{self.kind} for import {self.origin_id}"
