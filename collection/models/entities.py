from django.db import models
from django.urls import reverse
from django.utils import timezone

from collection.matching import BLOCKING_KEY_LENGTH, KEY_LENGTH
from collection.models.campaigns import Campaign
from collection.models.money import MONEY, ZERO
from collection.models.values import Combination
from collection.models.workers import Task, Worker

LONGEST_NAME = 300


class Entity(models.Model):
    """A real thing. Each other spelling of it keeps a row of its own, so that any merge can be undone."""

    class State(models.TextChoices):
        COLLECTED = "collected"
        SPARE = "spare"
        KNOWN = "known", "Already had"
        MERGED = "merged"
        FLAGGED = "flagged", "Held for review"
        WITHDRAWN = "withdrawn"
        REJECTED = "rejected"

    ACCEPTED = (State.COLLECTED, State.SPARE)
    # These count as names that the campaign has, so that giving one again is a repeat.
    STANDING = (*ACCEPTED, State.KNOWN)
    REMOVED = (State.FLAGGED, State.WITHDRAWN, State.REJECTED)

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="entities", db_index=False)
    name = models.CharField(max_length=LONGEST_NAME)
    key = models.CharField(max_length=KEY_LENGTH)
    original_name = models.CharField(
        max_length=LONGEST_NAME, blank=True, help_text="As it was first given, once its name has changed."
    )
    name_corrected = models.BooleanField(default=False, help_text="The requester set the name.")
    corrected_fields = models.JSONField(default=list, blank=True, help_text="Those that the requester set.")
    combination = models.ForeignKey(
        Combination, models.RESTRICT, null=True, blank=True, related_name="entities", db_index=False
    )
    overruled = models.BooleanField(default=False, help_text="The requester set the value, so votes do not.")
    details = models.JSONField(default=dict, blank=True, help_text="The campaign's extra fields.")
    state = models.CharField(max_length=10, choices=State)
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="spellings")
    merged_by_worker = models.BooleanField(
        default=False,
        help_text="Only a worker said that it is the same, so the next to give it is asked too.",
    )
    worker = models.ForeignKey(Worker, models.CASCADE, null=True, blank=True, related_name="entities")
    mentions = models.PositiveIntegerField(default=1, help_text="Answers, under any of its spellings.")
    times_checked = models.PositiveSmallIntegerField(default=0)
    in_qualification = models.BooleanField(default=False)
    approved = models.BooleanField(
        default=False, help_text="The requester vouches for it, whatever checks say."
    )
    # It is null, not empty, so that both databases can use an index that leaves out the entities without one.
    reference_id = models.CharField(max_length=300, null=True, blank=True)  # noqa: DJ001
    listing = models.JSONField(default=dict, blank=True, help_text="What the reference list says of it.")
    values_from_reference = models.BooleanField(
        default=False, help_text="The reference list gave all its values, so nothing is left to check."
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "entities"
        indexes = [
            # Without the state, SQLite would look for a name among all the entities in that state.
            models.Index(fields=["campaign", "key", "state"]),
            models.Index(fields=["campaign", "state", "combination"]),
            models.Index(fields=["campaign", "state", "id"]),
            models.Index(fields=["combination", "-mentions", "id"]),
            # Every page of a worker counts their entities, which this does without reading the rows.
            models.Index(fields=["worker", "state"]),
            models.Index(
                fields=["campaign", "reference_id"],
                condition=models.Q(reference_id__isnull=False),
                name="entities_by_reference_id",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("collection:entity", args=[self.campaign.workspace.slug, self.campaign_id, self.pk])

    @property
    def values(self) -> dict[str, str]:
        return dict(self.combination.named_values) if self.combination else {}

    @property
    def is_outside_reference(self) -> bool:
        """Whether it is held because the reference list lacks it, rather than because it failed checks."""
        return self.state == self.State.FLAGGED and not self.times_checked

    @property
    def root(self) -> "Entity":
        return self.merged_into.root if self.merged_into else self


class Block(models.Model):
    """One of an entity's blocking keys, through which names that are nearly the same find each other."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="blocks", db_index=False)
    key = models.CharField(max_length=BLOCKING_KEY_LENGTH)
    entity = models.ForeignKey(Entity, models.CASCADE, related_name="blocks")

    class Meta:
        indexes = [models.Index(fields=["campaign", "key", "entity"])]

    def __str__(self) -> str:
        return self.key


class Answer(models.Model):
    class Outcome(models.TextChoices):
        COLLECTED = "collected"
        SPARE = "spare"
        MENTION = "mention", "Repeat"
        HELD = "held", "Held for review"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="answers")
    task = models.ForeignKey(Task, models.CASCADE, related_name="answers")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="answers")
    entity = models.ForeignKey(Entity, models.CASCADE, related_name="answers")
    name = models.CharField(max_length=LONGEST_NAME, help_text="As they typed it.")
    combination = models.ForeignKey(Combination, models.RESTRICT, related_name="answers")
    details = models.JSONField(default=dict, blank=True)
    outcome = models.CharField(max_length=10, choices=Outcome, help_text="What it was when it arrived.")
    counted = models.BooleanField(
        default=False, help_text="It deserves its task's reward while its entity stands."
    )
    deferred = models.BooleanField(
        default=False, help_text="Its credit waits for budget, a place or a review."
    )
    is_corrected = models.BooleanField(default=False, help_text="Its worker has put a slip right.")
    in_payout = models.BooleanField(default=False)
    credit = models.DecimalField(**MONEY, default=ZERO)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["campaign"], condition=models.Q(deferred=True), name="deferred_answers")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def values(self) -> dict[str, str]:
        return dict(self.combination.named_values)


class Reviews(models.QuerySet["Review"]):
    def open(self) -> "Reviews":
        """A pair waits while either side is out of the list, except that a name may repeat a rejected one."""
        undecided = (Entity.State.FLAGGED, Entity.State.WITHDRAWN)
        return self.exclude(entity__state__in=Entity.REMOVED).exclude(other__state__in=undecided)


class Review(models.Model):
    """Two entities that may be one, until a person decides."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="reviews")
    entity = models.ForeignKey(Entity, models.CASCADE, related_name="reviews")
    other = models.ForeignKey(Entity, models.CASCADE, related_name="+")
    reason = models.TextField()
    worker_says_different = models.BooleanField(default=False, help_text="False if they did not reply.")

    objects = Reviews.as_manager()

    def __str__(self) -> str:
        return f"{self.entity} or {self.other}"
