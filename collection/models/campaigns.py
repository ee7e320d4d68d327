import secrets
from datetime import datetime, time
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from django.db import models
from django.urls import reverse
from django.utils import timezone

from collection.checking import CHECK_SHARE
from collection.fields import TypedField
from collection.languages import language_choices
from collection.models.money import MONEY, ZERO
from collection.policies import POLICIES
from collection.presentation.formatting import all_of
from collection.target import ListAttribute, Scheme, Target
from collection.target.scheme import BINNED
from muster.web.addresses import site_url
from muster.workspaces.models import Workspace
from recruit.models import Crowd

if TYPE_CHECKING:
    from collection.models.workers import Worker

SMALLEST_AUTOMATIC_CAP = 20
# Prolific fills in the placeholders for each participant.
PROLIFIC_QUERY = "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"


class CombinationCounts(NamedTuple):
    """How many entities have one combination of values."""

    named: int = 0
    """Those that are collected, spare, or among the names that the requester had."""
    found: int = 0
    """Those that are collected or spare."""
    listed: int = 0
    """Those that are collected."""
    names_version: int = 0
    """This changes whenever the combination's most given names may have changed."""


def new_scheme_version() -> str:
    return secrets.token_hex(8)


class Campaigns(models.QuerySet["Campaign"]):
    def real(self) -> "Campaigns":
        """Leave out the hidden copies in which requesters try their campaigns."""
        return self.filter(trial_of=None)


class Campaign(models.Model):
    """Whatever changes a campaign's workers, tasks, entities or money holds this row's lock."""

    class State(models.TextChoices):
        DRAFT = "draft"
        RUNNING = "running"
        PAUSED = "paused"
        COMPLETE = "complete"
        CLOSED = "closed"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="campaigns")
    crowd = models.ForeignKey(Crowd, models.SET_NULL, null=True, blank=True, related_name="campaigns")
    title = models.CharField(max_length=200)
    noun = models.CharField(max_length=200, help_text="What to name, such as “a film”.")
    attributes = models.JSONField(default=list, help_text="Each has a name, kind, field and limit.")
    crossed = models.BooleanField(
        default=False, help_text="Each combination of values has a quota of its own."
    )
    scheme_version = models.CharField(max_length=16, default=new_scheme_version, editable=False)
    language = models.CharField(max_length=15, choices=language_choices, default="en")
    question = models.CharField(max_length=300, blank=True, help_text="In place of “Name a film”.")
    name_label = models.CharField(max_length=100, blank=True)
    instructions = models.TextField(blank=True)
    extra_consent = models.TextField(blank=True)
    thanks = models.TextField(blank=True)
    accent = models.CharField(max_length=7, blank=True, help_text="A colour, such as #1a7f5a.")
    logo_digest = models.CharField(max_length=64, blank=True, editable=False)
    extra_fields = models.JSONField(default=list, blank=True)
    reference_list = models.ForeignKey(
        "ReferenceList", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    size = models.PositiveIntegerField()
    collected = models.PositiveIntegerField(default=0)
    counts = models.JSONField(default=dict, blank=True, help_text="Each combination's entities, by its id.")
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    closes_on = models.DateField(null=True, blank=True, help_text="Its last day, in the site's time zone.")
    remind_after_days = models.PositiveSmallIntegerField(null=True, blank=True)
    trial_of = models.OneToOneField("self", models.CASCADE, null=True, blank=True, related_name="trial")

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
    public_token = models.CharField(max_length=50, blank=True, db_index=True)

    has_qualification = models.BooleanField(default=False)
    checks_given = models.PositiveIntegerField(default=0)
    checks_on_held = models.PositiveIntegerField(
        default=0, help_text="Those that led to a hold, which do not use up the checks on everybody else."
    )
    plan = models.JSONField(default=dict, blank=True)
    plan_due_at = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(default=timezone.now)

    objects = Campaigns.as_manager()

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("collection:campaign", args=[self.workspace.slug, self.pk])

    @property
    def attribute(self) -> str:
        """All the attributes' names, as they stand in a sentence."""
        return all_of([each["name"] for each in self.attributes])

    @property
    def typed_fields(self) -> list[TypedField]:
        return [TypedField(**each) for each in self.extra_fields]

    @property
    def detail_fields(self) -> list[TypedField]:
        """What an entity's details can hold: the numbers and dates that are binned, and the extra fields."""
        binned = [TypedField(each["field"], kind=each["kind"]) for each in self.attributes if each["field"]]
        return binned + self.typed_fields

    @property
    def detail_labels(self) -> list[str]:
        return [field.name for field in self.detail_fields]

    @property
    def input_labels(self) -> list[str]:
        """The names of the attributes and the extra fields, which an answer gives beside its name."""
        return [each["name"] for each in (*self.attributes, *self.extra_fields)]

    @property
    def scheme(self) -> Scheme:
        return load_scheme(self.pk, self.scheme_version)

    def renew_scheme(self) -> None:
        self.scheme_version = new_scheme_version()
        self.save(update_fields=["scheme_version"])

    def counts_of(self, combination_id: int) -> CombinationCounts:
        return CombinationCounts(*self.counts.get(str(combination_id), ()))

    @property
    def target(self) -> Target:
        scheme, found, listed = self.scheme, {}, {}
        combinations = scheme.combinations
        for pk, (_, its_found, its_listed, _) in self.counts.items():
            # A reader without the lock may have counts for a combination that has just been merged away.
            if its_found and (values := combinations.get(int(pk))):
                found[values], listed[values] = its_found, its_listed
        return Target(scheme.mix, found, listed)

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
    def closes_at(self) -> datetime | None:
        """The last moment of the closing date."""
        if self.closes_on is None:
            return None
        return datetime.combine(self.closes_on, time.max, timezone.get_default_timezone())

    @property
    def is_past_closing(self) -> bool:
        return self.closes_at is not None and self.closes_at <= timezone.now()

    @property
    def current_state(self) -> str:
        """The state, which is closed from the closing date on, even before that has been stored."""
        is_open = self.state in (self.State.RUNNING, self.State.PAUSED)
        return self.State.CLOSED if is_open and self.is_past_closing else self.state

    @property
    def accent_path(self) -> str:
        return self.accent and reverse("worker:accent", args=[self.accent.removeprefix("#").lower()])

    @property
    def logo_path(self) -> str:
        return self.logo_digest and reverse("worker:logo", args=[self.logo_digest])

    @property
    def logo_link(self) -> str:
        return self.logo_digest and site_url(self.logo_path)

    @property
    def public_link(self) -> str:
        return self.public_token and site_url(reverse("worker:public", args=[self.public_token]))

    @property
    def open_link(self) -> str:
        if not self.open_token:
            return ""
        return site_url(reverse("worker:join", args=[self.open_token])) + (
            PROLIFIC_QUERY if self.prolific_code else ""
        )


@lru_cache(maxsize=64)
def load_scheme(campaign_id: int, version: str) -> Scheme:
    """Every request needs the scheme, which seldom changes, so each process keeps the current version."""
    campaign = Campaign.objects.defer("plan", "counts").get(pk=campaign_id)
    # Combinations are read first, so that all their values exist even if somebody writes one in meanwhile.
    stored = {pk: tuple(key.split(",")) for pk, key in campaign.combinations.values_list("pk", "key")}
    values = list(campaign.values.all())
    attributes = []
    for place, attribute in enumerate(campaign.attributes):
        is_binned = attribute["kind"] in BINNED
        its_values = [value.plain(is_binned=is_binned) for value in values if value.attribute == place]
        attributes.append(ListAttribute(**attribute, values=its_values))
    return Scheme(
        attributes, campaign.size, campaign.crossed, POLICIES[campaign.policy].keeps_surplus, stored
    )
