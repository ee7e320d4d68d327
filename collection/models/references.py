from django.db import models
from django.utils import timezone

from collection.matching import KEY_LENGTH
from collection.models.campaigns import Campaign
from collection.models.workers import Worker
from muster.jobs.models import Job
from muster.workspaces.models import Workspace


class ReferenceList(models.Model):
    """A copy of a table or a graph of things known to exist. It is in use once its campaign points to it."""

    class OtherNames(models.TextChoices):
        REVIEW = "review", "Hold them for my review"
        REFUSE = "refuse", "Refuse them"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="reference_lists")
    campaign = models.ForeignKey(
        Campaign,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="reference_lists",
        help_text="Empty once the list is discarded, until a job has deleted its rows.",
    )
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    name = models.CharField(max_length=300)
    source = models.JSONField(help_text="The upload and its chosen columns, or the graph and a concept.")
    other_names = models.CharField(max_length=10, choices=OtherNames, default=OtherNames.REVIEW)
    headings = models.JSONField(default=list, blank=True, help_text="Those of the cells that its rows keep.")
    columns = models.JSONField(
        default=dict, blank=True, help_text="The heading that fills in each attribute and field, by its name."
    )
    row_count = models.PositiveIntegerField(default=0, help_text="Zero until it is loaded.")
    notes = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class ReferenceRow(models.Model):
    """One row of the source. Rows that share an identifier describe one thing."""

    reference_list = models.ForeignKey(ReferenceList, models.CASCADE, related_name="rows", db_index=False)
    identifier = models.CharField(max_length=300)
    number = models.PositiveIntegerField(help_text="Its place in the source, from 1.")
    name = models.CharField(max_length=300)
    cells = models.TextField(blank=True, help_text="One for each of the list's headings, with tabs between.")

    class Meta:
        constraints = [
            # The number comes first, so that this index is never taken for a look-up by identifier.
            models.UniqueConstraint(fields=["number", "reference_list"], name="one_reference_row_a_number")
        ]
        indexes = [models.Index(fields=["reference_list", "identifier"])]

    def __str__(self) -> str:
        return self.name


class ReferenceName(models.Model):
    """The key of a name or alias, by which an answer finds the rows with this identifier."""

    reference_list = models.ForeignKey(ReferenceList, models.CASCADE, related_name="names", db_index=False)
    key = models.CharField(max_length=KEY_LENGTH)
    identifier = models.CharField(max_length=300)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["reference_list", "key", "identifier"], name="one_reference_name_a_key"
            )
        ]

    def __str__(self) -> str:
        return self.key


class Guess(models.Model):
    """A name that a worker had looked up without its becoming an answer. Each worker may make a few."""

    worker = models.ForeignKey(Worker, models.CASCADE, related_name="guesses", db_index=False)
    digest = models.CharField(max_length=16, help_text="Of the name, so that sending it again counts once.")

    class Meta:
        verbose_name_plural = "guesses"
        constraints = [models.UniqueConstraint(fields=["worker", "digest"], name="one_guess_a_name")]

    def __str__(self) -> str:
        return f"Guess {self.pk}"
