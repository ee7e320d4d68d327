from urllib.parse import urlsplit

from django.db import models
from django.utils import timezone

from muster.workspaces.models import Workspace


class Event(models.TextChoices):
    JOB_ENDED = "job.ended", "A job ends"
    VALUE_DRY = "value.dry", "A value runs dry"
    CAMPAIGN_COMPLETED = "campaign.completed", "A campaign completes"


class Webhook(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="webhooks")
    url = models.CharField(max_length=500)
    events = models.JSONField()
    sealed_secret = models.TextField(editable=False)
    created_at = models.DateTimeField(default=timezone.now)
    tried_at = models.DateTimeField(null=True, blank=True)
    error = models.TextField(blank=True, help_text="Why the latest try failed, if it did.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "url"], name="one_webhook_an_address")]

    def __str__(self) -> str:
        """The host alone: the rest of an address is often a credential."""
        return urlsplit(self.url).hostname or ""
