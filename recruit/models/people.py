import secrets
from typing import Any

from django.db import models
from django.db.models import Case, Func, TextField, Value, When
from django.db.models.functions import Coalesce, Lower, NullIf
from django.urls import reverse
from django.utils import timezone

from muster.workspaces.models import Workspace
from recruit.models.pools import Pool

# People who come only from an unfinished import have no counted posts, and are not listed.
LISTED = models.Q(post_count__gt=0) | models.Q(opted_out=True)


def new_pseudonym() -> str:
    return secrets.token_hex(8)


def new_secret() -> str:
    return secrets.token_hex(32)


def in_pool_unindexed(pool: Pool) -> Case:
    """Return a condition that no index can answer. A planner may take a pool for small, and scan it."""
    return Case(When(pool=pool, then=True), default=False)


def _first_filled(*fields: str) -> Func:
    filled = [NullIf(field, Value(""), output_field=TextField()) for field in fields]
    return Coalesce(*filled, Value(""), output_field=TextField())


def _listed_by(field: str, name: str) -> models.Index:
    """Return an index of the listed people. Without the last two fields, SQLite would read each row."""
    return models.Index(fields=["pool", field, "id", "post_count", "opted_out"], condition=LISTED, name=name)


class Person(models.Model):
    """The one row that says who somebody is. Records that must outlive it keep the pseudonym."""

    pool = models.ForeignKey(Pool, models.CASCADE, related_name="people", db_index=False)
    # Together these two fit a PostgreSQL index row, even at four bytes a character.
    source = models.CharField(max_length=255, blank=True)
    author_id = models.CharField(max_length=255)
    folded_id = models.CharField(max_length=255, editable=False, help_text="The author id, to compare.")
    name = models.TextField(blank=True)
    handle = models.TextField(blank=True)
    url = models.TextField(blank=True)
    email = models.TextField(blank=True)
    opted_out = models.BooleanField(default=False)
    pseudonym = models.CharField(max_length=16, default=new_pseudonym, editable=False)
    post_count = models.PositiveIntegerField(default=0, help_text="Unfinished imports do not count.")
    # This is a column, because PostgreSQL would read every row that it skips in an index of an expression.
    sort_name = models.GeneratedField(
        expression=Lower(_first_filled("name", "handle", "author_id")),
        output_field=TextField(),
        db_persist=True,
    )

    class Meta:
        verbose_name_plural = "people"
        indexes = [
            models.Index(fields=["folded_id"], name="people_by_folded_id"),
            # The rest are partial so that PostgreSQL, lacking statistics, cannot look authors up in them.
            # Each finds any page of a pool's people in one order, without reading the rows before it.
            models.Index(
                fields=["pool", "post_count", "id", "opted_out"], condition=LISTED, name="people_by_posts"
            ),
            _listed_by("sort_name", name="people_by_name"),
            _listed_by("email", name="people_by_email"),
            _listed_by("source", name="people_by_source"),
            # This one also lets a search read rows in the order that they are stored, which is twice as fast.
            models.Index(fields=["pool", "id"], condition=LISTED, name="people_by_id"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["pool", "author_id", "source"], name="one_row_a_person")
        ]

    def __str__(self) -> str:
        return self.name or self.handle or self.author_id

    def save(self, *args: Any, **kwargs: Any) -> None:
        # Imported here, so that commands start without the readers' libraries.
        from recruit.sources.ids import fold_id

        self.folded_id = fold_id(self.author_id)
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("recruit:person", args=[self.pool.workspace.slug, self.pk])


class StatedDetails(models.Model):
    """What one import or editor stated about a person. Undoing an import restores the details stated before.

    Null means that nothing was stated, whereas an empty address means that an editor removed it.
    """

    person = models.ForeignKey(Person, models.CASCADE, related_name="stated_details")
    origin = models.ForeignKey(
        "recruit.Import", models.CASCADE, null=True, blank=True, related_name="stated_details"
    )
    name = models.TextField(null=True, blank=True)  # noqa: DJ001
    handle = models.TextField(null=True, blank=True)  # noqa: DJ001
    url = models.TextField(null=True, blank=True)  # noqa: DJ001
    email = models.TextField(null=True, blank=True)  # noqa: DJ001

    class Meta:
        verbose_name_plural = "stated details"

    def __str__(self) -> str:
        return f"Details of person {self.person_id}"


class PersonAttribute(models.Model):
    """One value that an import read for a person, in a column that the user chose to keep."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="attributes")
    origin = models.ForeignKey("recruit.Import", models.CASCADE, related_name="attributes", db_index=False)
    name = models.CharField(max_length=255)
    value = models.CharField(max_length=255)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["origin", "name", "person", "value"], name="one_row_an_attribute")
        ]

    def __str__(self) -> str:
        return f"{self.name} of person {self.person_id}"


class Exclusion(models.Model):
    """Keeps somebody out of a workspace's imports, by a keyed hash that does not say who they are."""

    class Reason(models.TextChoices):
        OPTED_OUT = "opted out"
        ERASED = "erased"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="exclusions", db_index=False)
    digest = models.CharField(max_length=64)
    clues = models.BinaryField(
        default=b"", help_text="Keyed hashes of where the alias was used, and for what."
    )
    reason = models.CharField(max_length=10, choices=Reason)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "digest"], name="one_exclusion_each")]

    def __str__(self) -> str:
        return f"{self.get_reason_display()} {self.digest[:8]}"


class ExclusionKey(models.Model):
    """The secret of a workspace's exclusion hashes. It is stored here so that no new setting voids them."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="exclusion_keys")
    secret = models.CharField(max_length=64, default=new_secret, editable=False)
    legacy_workspace = models.BigIntegerField(
        null=True,
        blank=True,
        help_text="For the first release's exclusions, the workspace id that they hashed.",
    )

    def __str__(self) -> str:
        return f"Exclusion key {self.pk}"
