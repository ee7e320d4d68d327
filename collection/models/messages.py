from django.db import models
from django.utils import timezone

from collection.models.campaigns import Campaign
from collection.models.workers import Worker
from muster.jobs.models import Job


class InvitationText(models.Model):
    """The requester's own words for a campaign's invitation. An empty field stands for the usual text."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="invitation_text")
    subject = models.TextField(blank=True)
    body = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"The invitation of {self.campaign}"


class Batch(models.Model):
    """Invitations or reminders that go together, in the words that the campaign had when they were queued."""

    class Channel(models.TextChoices):
        EMAIL = "email", "E-mail"
        MASTODON = "mastodon", "Mastodon direct post"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="batches")
    channel = models.CharField(max_length=10, choices=Channel)
    reminder = models.BooleanField(default=False)
    automatic = models.BooleanField(default=False, help_text="Whether Muster sent it by itself.")
    subject = models.TextField(blank=True)
    body = models.TextField(blank=True)
    note = models.TextField(blank=True)
    server = models.CharField(max_length=200, blank=True)
    sealed_token = models.TextField(blank=True, editable=False)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "batches"

    def __str__(self) -> str:
        return f"{'Reminders' if self.reminder else 'Invitations'} for {self.campaign}"


class Message(models.Model):
    """That a worker was written to. The address and the text are not kept, so an erasure leaves neither."""

    class State(models.TextChoices):
        QUEUED = "queued", "Waiting"
        UNCERTAIN = "uncertain", "May have been sent"
        SENT = "sent"
        FAILED = "failed", "Not sent"

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="messages")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="messages")
    reminder = models.BooleanField()
    second_reminder = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    error = models.TextField(blank=True)
    tried_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["worker", "reminder", "second_reminder"],
                condition=~models.Q(state="failed"),
                name="one_invitation_and_two_reminders",
            )
        ]

    def __str__(self) -> str:
        return f"Message {self.pk}"
