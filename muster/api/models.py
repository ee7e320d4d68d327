from django.conf import settings
from django.db import models
from django.utils import timezone

from muster.workspaces.models import Membership, Role, Workspace


class ApiKey(models.Model):
    """A key's hash. It is deleted when its maker leaves, and never has a higher role than they do."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="api_keys")
    maker = models.ForeignKey(Membership, models.CASCADE, null=True, blank=True, related_name="api_keys")
    operator = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+"
    )  # In place of the maker, since an operator needs no membership.
    name = models.CharField(max_length=100)
    role = models.CharField(max_length=10, choices=Role)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    ending = models.CharField(max_length=4, help_text="The key's last characters, to tell keys apart.")
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "API key"
        constraints = [models.UniqueConstraint(fields=["workspace", "name"], name="one_key_a_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def active(self) -> bool:
        if self.operator:
            return self.operator.is_active and self.operator.is_superuser
        return self.maker is None or self.maker.user.is_active

    @property
    def acting_role(self) -> str:
        return min(self.role, self.maker.role, key=Role.values.index) if self.maker else self.role
