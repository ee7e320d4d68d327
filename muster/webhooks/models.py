from urllib.parse import urlsplit

from django.conf import settings
from django.db import models
from django.utils import timezone

from muster.workspaces.models import Role, Workspace


class Event(models.TextChoices):
    JOB_ENDED = "job.ended", "A job ends"
    VALUE_DRY = "value.dry", "A value runs dry"
    CAMPAIGN_COMPLETED = "campaign.completed", "A campaign completes"


class Webhook(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="webhooks")
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    needs_owner = models.BooleanField(
        default=False, help_text="False if it was added with an API key that belongs to no account."
    )
    url = models.CharField(max_length=500)
    events = models.JSONField()
    sealed_secret = models.TextField(editable=False)
    created_at = models.DateTimeField(default=timezone.now)
    tried_at = models.DateTimeField(null=True, blank=True)
    error = models.TextField(blank=True, help_text="Why the latest try failed, if it did.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "url"], name="one_webhook_an_address")]

    def __str__(self) -> str:
        """Show only the host, because the rest of an address is often a credential."""
        return urlsplit(self.url).hostname or ""

    @property
    def subject(self) -> str:
        """The subject of its jobs, which therefore run one at a time, so a slow receiver holds one thread."""
        return f"webhook:{self.pk}"

    @property
    def active(self) -> bool:
        """Messages go out only while whoever chose the address is still an owner of the workspace."""
        if self.owner is None:
            return not self.needs_owner
        roles = {membership.workspace_id: membership.role for membership in self.owner.memberships.all()}
        return self.owner.is_active and (
            self.owner.is_superuser or roles.get(self.workspace_id) == Role.OWNER
        )
