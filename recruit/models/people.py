import secrets

from django.db import models
from django.db.models import Func, TextField, Value
from django.db.models.functions import Coalesce, Lower, NullIf
from django.urls import reverse
from django.utils import timezone

from muster.workspaces.models import Workspace
from recruit.models.pools import Pool

# Somebody whom only an unfinished import has brought is not listed.
LISTED = models.Q(post_count__gt=0) | models.Q(opted_out=True)


def new_pseudonym() -> str:
    return secrets.token_hex(8)


def shown_name(path: str = "") -> Func:
    """`str(person)` in SQL and in lower case, to sort by."""
    name, handle = (NullIf(path + field, Value(""), output_field=TextField()) for field in ("name", "handle"))
    return Lower(Coalesce(name, handle, f"{path}author_id", output_field=TextField()))


class Person(models.Model):
    """The one row that says who somebody is. Records that must outlive it keep the pseudonym."""

    pool = models.ForeignKey(Pool, models.CASCADE, related_name="people", db_index=False)
    # Together these two fit a PostgreSQL index row, even at four bytes a character.
    source = models.CharField(max_length=255, blank=True)
    author_id = models.CharField(max_length=255)
    name = models.TextField(blank=True)
    handle = models.TextField(blank=True)
    url = models.TextField(blank=True)
    email = models.TextField(blank=True)
    opted_out = models.BooleanField(default=False)
    pseudonym = models.CharField(max_length=16, default=new_pseudonym, editable=False)
    post_count = models.PositiveIntegerField(default=0, help_text="Unfinished imports do not count.")

    class Meta:
        verbose_name_plural = "people"
        # These are partial so that PostgreSQL, lacking statistics, cannot choose them to look authors up.
        indexes = [
            # Answers a pool's totals, and finds any page of its people, without reading their rows.
            models.Index(
                fields=["pool", "post_count", "id", "opted_out"], condition=LISTED, name="people_by_posts"
            ),
            # Lets a search or a sort read rows in the order that they are stored, which is twice as fast.
            models.Index(fields=["pool", "id"], condition=LISTED, name="people_by_id"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["pool", "author_id", "source"], name="one_row_a_person")
        ]

    def __str__(self) -> str:
        return self.name or self.handle or self.author_id

    def get_absolute_url(self) -> str:
        return reverse("recruit:person", args=[self.pool.workspace.slug, self.pk])


class Exclusion(models.Model):
    """Keeps somebody out of a workspace's imports, by a keyed hash that does not say who they are."""

    class Reason(models.TextChoices):
        OPTED_OUT = "opted out"
        ERASED = "erased"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="exclusions", db_index=False)
    digest = models.CharField(max_length=64)
    reason = models.CharField(max_length=10, choices=Reason)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "digest"], name="one_exclusion_each")]

    def __str__(self) -> str:
        return f"{self.get_reason_display()} {self.digest[:8]}"
