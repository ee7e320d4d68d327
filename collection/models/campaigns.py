from functools import cached_property
from typing import TYPE_CHECKING

from django.db import models
from django.urls import reverse
from django.utils import timezone

from collection.checking import CHECK_SHARE
from collection.models.money import MONEY, ZERO
from collection.target import ValueId
from muster.web.addresses import site_url
from muster.workspaces.models import Workspace
from recruit.models import Crowd

if TYPE_CHECKING:
    from collection.models.workers import Worker

LONGEST_VALUE = 100
SMALLEST_AUTOMATIC_CAP = 20
# Prolific fills in the placeholders for each participant.
PROLIFIC_QUERY = "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"


class Campaign(models.Model):
    """Whatever changes a campaign's workers, tasks, entities or money holds this row's lock."""

    class State(models.TextChoices):
        RUNNING = "running"
        PAUSED = "paused"
        COMPLETE = "complete"
        CLOSED = "closed"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="campaigns")
    crowd = models.ForeignKey(Crowd, models.SET_NULL, null=True, blank=True, related_name="campaigns")
    title = models.CharField(max_length=200)
    noun = models.CharField(max_length=200, help_text="What to name, such as “a film”.")
    attribute = models.CharField(max_length=100)
    instructions = models.TextField(blank=True)
    extra_fields = models.JSONField(default=list, blank=True)
    size = models.PositiveIntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)

    policy = models.CharField(max_length=20, default="steer")
    estimator = models.CharField(max_length=20, default="pooled")
    selector = models.CharField(max_length=20, default="relaxed")
    check_share = models.FloatField(default=CHECK_SHARE, help_text="The most checks to ask for, per entity.")
    cap = models.PositiveIntegerField(null=True, blank=True)

    currency = models.CharField(max_length=3, default="USD")
    reward = models.DecimalField(**MONEY, default=ZERO)
    check_reward = models.DecimalField(**MONEY, default=ZERO)
    budget = models.DecimalField(**MONEY, null=True, blank=True)
    spent = models.DecimalField(**MONEY, default=ZERO, help_text="The sum of the ledger.")

    open_token = models.CharField(max_length=50, blank=True, db_index=True)
    open_places = models.PositiveIntegerField(default=100)
    prolific_code = models.CharField(max_length=50, blank=True)

    has_qualification = models.BooleanField(default=False)
    checks_given = models.PositiveIntegerField(default=0)
    checks_on_held = models.PositiveIntegerField(
        default=0, help_text="Those that led to a hold, which do not use up the checks on everybody else."
    )
    plan = models.JSONField(default=dict, blank=True)
    plan_due_at = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("collection:campaign", args=[self.workspace.slug, self.pk])

    @cached_property
    def value_names(self) -> dict[ValueId, str]:
        return {value.key: value.name for value in self.values.all()}

    @property
    def worker_cap(self) -> int:
        """How many entities one worker may add. Unless it is set, nobody writes most of a long list."""
        return self.cap or max(self.size // 2, SMALLEST_AUTOMATIC_CAP)

    @property
    def waiting_workers(self) -> "models.QuerySet[Worker]":
        """Those who can add no more until somebody confirms their work."""
        waiting = self.workers.filter(at_limit=True, state="active")
        return waiting if self.check_share else waiting.none()

    @property
    def held_workers(self) -> "models.QuerySet[Worker]":
        return self.workers.filter(state="paused")

    @property
    def pays(self) -> bool:
        return bool(self.reward or self.check_reward or self.spent)

    @property
    def out_of_money(self) -> bool:
        return self.budget is not None and self.spent + self.reward > self.budget

    @property
    def open_link(self) -> str:
        if not self.open_token:
            return ""
        return site_url(reverse("worker:join", args=[self.open_token])) + (
            PROLIFIC_QUERY if self.prolific_code else ""
        )


class Value(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="values")
    name = models.CharField(max_length=LONGEST_VALUE)
    position = models.PositiveIntegerField()
    weight = models.FloatField()
    quota = models.PositiveIntegerField()
    keywords = models.TextField(blank=True, help_text="Words that help to find people who know this value.")
    collected = models.PositiveIntegerField(default=0)
    dry = models.BooleanField(default=False)
    common_names = models.JSONField(default=list, blank=True, help_text="The most given, with their counts.")

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["campaign", "name"], name="one_value_of_a_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def key(self) -> ValueId:
        return str(self.pk)
