from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone


class Role(models.TextChoices):
    """In rising order: each role can do all that those before it can."""

    VIEWER = "viewer"
    EDITOR = "editor"
    OWNER = "owner"


class Workspace(models.Model):
    name = models.CharField(max_length=100)
    slug = models.SlugField(unique=True)
    deleting = models.BooleanField(default=False, help_text="It is closed to all, and a job is emptying it.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("collection:overview", args=[self.slug])


class Membership(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "user"], name="one_membership_each")]

    def __str__(self) -> str:
        return f"{self.user}, {self.role} of {self.workspace}"


class AccessLink(models.Model):
    """A link that works once. Only its hash is stored."""

    class Purpose(models.TextChoices):
        SET_UP = "set-up", "Create the first account"
        SIGN_IN = "sign-in", "Sign in"
        JOIN = "join", "Join a workspace"

    digest = models.CharField(max_length=64, unique=True, editable=False)
    purpose = models.CharField(max_length=10, choices=Purpose)
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="access_links")
    role = models.CharField(max_length=10, choices=Role, default=Role.OWNER)
    email = models.EmailField(blank=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True)
    # An inviter has seen the link, so it must not outlive their own access.
    inviter = models.ForeignKey(Membership, models.CASCADE, null=True, blank=True, related_name="invitations")
    operator = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+"
    )  # In place of the inviter, since an operator needs no membership.
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.get_purpose_display()}: {self.workspace}"


class AuditEvent(models.Model):
    """Who did what. It names people from pools by pseudonym alone, so that it survives their erasure."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="audit_events")
    actor = models.CharField(max_length=200)
    action = models.CharField(max_length=100)
    subject = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["workspace", "-at"])]

    def __str__(self) -> str:
        return f"{self.actor} {self.action} {self.subject}"
