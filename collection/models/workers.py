import secrets
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone

from collection.checking import NEWCOMER_SUSPICION, TRUSTED_SUSPICION
from collection.models.campaigns import Campaign
from collection.models.money import MONEY, ZERO
from collection.presentation.status_texts import status_text
from muster.compiled import compiled
from muster.web.addresses import site_url
from recruit.models import Person
from recruit.models.people import new_pseudonym

LONGEST_WORKER_NAME = 200


def new_token() -> str:
    return secrets.token_urlsafe(24)


class Worker(models.Model):
    class Origin(models.TextChoices):
        POOL = "pool", "From the pool"
        LISTED = "listed", "From your own list"
        OPEN = "open", "Open link"
        PROLIFIC = "prolific"

    class State(models.TextChoices):
        ACTIVE = "active"
        UNQUALIFIED = "unqualified", "Did not qualify"
        PAUSED = "paused", "Held for review"
        BLOCKED = "blocked"
        LEFT = "left", "Opted out"

    DISTRUSTED = (State.PAUSED, State.BLOCKED)
    SELF_JOINED = (Origin.OPEN, Origin.PROLIFIC)

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="workers")
    person = models.ForeignKey(Person, models.SET_NULL, null=True, blank=True, related_name="workers")
    pseudonym = models.CharField(max_length=16, default=new_pseudonym)
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.POOL)
    simulated = models.BooleanField(default=False)
    name = models.CharField(
        max_length=LONGEST_WORKER_NAME, blank=True, help_text="As the requester listed it."
    )
    contact = models.CharField(max_length=300, blank=True, help_text="The address of somebody in no pool.")
    mailbox = models.CharField(
        max_length=300, blank=True, help_text="A listed address, in its plainest form."
    )
    prolific_id = models.CharField(max_length=64, blank=True)
    prolific_session = models.CharField(max_length=64, blank=True, help_text="A keyed hash of it.")
    address = models.CharField(max_length=64, blank=True, help_text="A keyed hash of where they joined from.")
    token = models.CharField(max_length=50, unique=True, default=new_token)
    stop_token = models.CharField(max_length=50, unique=True, default=new_token)
    chosen_for = models.TextField(
        blank=True, help_text="The subjects of their posts that earned their place."
    )
    affinities = models.JSONField(null=True, blank=True)

    state = models.CharField(max_length=12, choices=State, default=State.ACTIVE)
    opted_out = models.BooleanField(default=False)
    consented = models.BooleanField(default=False)
    qualified = models.BooleanField(default=False)
    failed_tries = models.PositiveSmallIntegerField(default=0)
    status = models.CharField(max_length=20, blank=True, help_text="Why they have their task, or have none.")
    last_asked = models.JSONField(default=list, blank=True, help_text="The ids of that task's values.")
    tally = models.JSONField(default=dict, blank=True)
    recent_names = models.JSONField(default=list, blank=True)
    contributed = models.PositiveIntegerField(
        default=0, help_text="New entities, which count towards their cap."
    )
    suspicion = models.FloatField(
        default=NEWCOMER_SUSPICION, help_text="The chance, from checks, that they are unreliable."
    )
    confirmed_through = models.PositiveIntegerField(
        default=0, help_text="How many entities they had added with the newest one that is confirmed."
    )
    stake = models.FloatField(default=0, help_text="How much of their limit their unconfirmed names take up.")
    at_limit = models.BooleanField(default=False, help_text="They wait for somebody to confirm their work.")
    vouched = models.BooleanField(
        default=False, help_text="The requester trusts them, so they have no limit."
    )
    checks_taken = models.PositiveIntegerField(default=0)
    verdicts = models.PositiveIntegerField(default=0)
    has_been_unsure = models.BooleanField(
        default=False, help_text="They have passed over a name in a check, so they do not approve everything."
    )
    unasked_spares = models.PositiveIntegerField(default=0)
    earned = models.DecimalField(**MONEY, default=ZERO)
    paid = models.DecimalField(**MONEY, default=ZERO)
    link_mailed_at = models.DateTimeField(null=True, blank=True)
    seen_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["campaign", "seen_at"]),
            models.Index(fields=["campaign", "address"]),
            models.Index(fields=["mailbox"], name="workers_by_mailbox"),
            models.Index(fields=["campaign", "-at_limit", "-stake", "id"], name="most_at_stake"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["campaign", "person"], name="one_worker_a_person"),
            models.UniqueConstraint(
                fields=["campaign", "prolific_id"],
                condition=~models.Q(prolific_id=""),
                name="one_worker_an_id",
            ),
        ]

    def __str__(self) -> str:
        return str(self.person or self.name or self.prolific_id or self.alias)

    def get_absolute_url(self) -> str:
        return reverse("collection:worker", args=[self.campaign.workspace.slug, self.campaign_id, self.pk])

    @property
    def alias(self) -> str:
        """A name for records that outlive an erasure."""
        return f"Worker {self.pseudonym[:8]}"

    @property
    def email(self) -> str:
        return self.person.email if self.person else self.contact

    @property
    def was_invited(self) -> bool:
        return self.origin not in self.SELF_JOINED

    @property
    def is_removable(self) -> bool:
        """Whether they are from the requester's list, and nothing has come of that yet."""
        is_unused = self.origin == self.Origin.LISTED and not self.seen_at and not self.opted_out
        return is_unused and not self.messages.exclude(state="failed").exists()

    @cached_property
    def added(self) -> int:
        """The entities in the list that they were first to name."""
        return sum(count for _, count in _count_added(self.pk))

    @property
    def status_text(self) -> str:
        names = self.campaign.scheme.names_on(self.last_asked)
        asked = "; ".join(", ".join(each) for each in names)
        return (f"Asked for {asked}. " if asked else "") + status_text(self.status)

    @property
    def shares_its_record(self) -> bool:
        """Until each has earned trust, people behind one address are limited and held together."""
        return bool(self.address) and self.suspicion > TRUSTED_SUSPICION and not self.vouched

    @property
    def path(self) -> str:
        return reverse("worker:page", args=[self.token])

    @property
    def answers_path(self) -> str:
        return reverse("worker:answers", args=[self.token])

    @property
    def link(self) -> str:
        return site_url(self.path)

    @property
    def stop_path(self) -> str:
        return reverse("worker:stop", args=[self.stop_token])


@compiled
def _count_added(worker_id: int) -> models.QuerySet[Worker, tuple[int, int]]:
    theirs = Worker.objects.filter(pk=worker_id, entities__state="collected")
    return theirs.values_list("pk").annotate(models.Count("entities"))


class Consent(models.Model):
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="consents")
    text = models.TextField(help_text="Exactly what they were shown.")
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Consent of {self.worker.alias}"


class Tasks(models.QuerySet["Task"]):
    def open_until(self, campaign_id: int, moment: datetime) -> "Tasks":
        return self.filter(campaign=campaign_id, state=Task.State.OPEN, expires_at__gt=moment)

    def live(self, campaign: Campaign) -> "Tasks":
        return self.open_until(campaign.pk, timezone.now())

    def in_hand(self, campaign: Campaign) -> "Tasks":
        return self.open_until(campaign.pk, in_hand_until())

    def lapse(self) -> None:
        """End those of the tasks that are open, which frees their rewards."""
        self.filter(state=Task.State.OPEN).update(state=Task.State.LAPSED)


def in_hand_until() -> datetime:
    """Everyone who leaves abandons a task, so only those that expire after this are taken to be worked on."""
    return timezone.now() + Task.LIFETIME - Task.USUAL_TIME


@compiled
def open_task_totals(campaign_id: int, until: datetime) -> models.QuerySet["Task", tuple[int, int, Decimal]]:
    """The number of these tasks and the sum of their rewards, in one row unless there are none."""
    tasks = Task.objects.open_until(campaign_id, until).values_list("campaign")
    return tasks.annotate(models.Count("pk"), models.Sum("reward"))


class Task(models.Model):
    """A request to name an entity or, when `entity` is set, to check one."""

    class State(models.TextChoices):
        OPEN = "open"
        ANSWERED = "answered"
        PASSED = "passed"
        LAPSED = "lapsed"

    LIFETIME = timedelta(minutes=10)
    USUAL_TIME = timedelta(minutes=2)

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="tasks", db_index=False)
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="tasks")
    values = models.JSONField(null=True, blank=True, help_text="The ids of those asked for; null for any.")
    excluded = models.JSONField(default=list, blank=True, help_text="Full values of open attributes, by id.")
    avoid = models.JSONField(default=list, blank=True)
    unlisted = models.FloatField(default=0)
    entity = models.ForeignKey("Entity", models.CASCADE, null=True, blank=True, related_name="checks")
    alternatives = models.JSONField(
        default=list,
        blank=True,
        help_text="The ids of other entities, of which the checker may judge one instead.",
    )
    verdict = models.BooleanField(null=True, blank=True)
    reward = models.DecimalField(**MONEY, help_text="Reserved while the task is open and has not expired.")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    objects = Tasks.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["campaign", "state", "expires_at", "reward"]),
            models.Index(fields=["campaign", "id"], condition=models.Q(entity__isnull=False), name="checks"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["worker"], condition=models.Q(state="open"), name="one_task_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return f"Task {self.pk}"

    @property
    def asked_for(self) -> list[str] | None:
        """The names of the values asked for, of all attributes together."""
        return [name for names in self.campaign.scheme.names_on(self.values or ()) for name in names] or None

    @property
    def live(self) -> bool:
        return self.state == self.State.OPEN and self.expires_at > timezone.now()
