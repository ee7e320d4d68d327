from datetime import UTC, datetime

from django.db import models

from recruit.models.imports import Import
from recruit.models.people import Person


class Post(models.Model):
    """A post counts in its pool once its import is done. Each index slows imports, so there are only two."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="posts", db_index=False)
    origin = models.ForeignKey(Import, models.DO_NOTHING, related_name="posts")
    digest = models.BigIntegerField(help_text="Tells this post from the author's others.")
    source_id = models.TextField(blank=True)
    text = models.TextField()
    timestamp = models.BigIntegerField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "digest"], name="one_row_a_post")]

    def __str__(self) -> str:
        return self.text[:80]

    @property
    def posted_at(self) -> datetime | None:
        return None if self.timestamp is None else datetime.fromtimestamp(self.timestamp, UTC)


class Repeat(models.Model):
    """Records that a later import held this post too, and so inherits it if the first import is undone."""

    post = models.ForeignKey(Post, models.DO_NOTHING, related_name="repeats", db_index=False)
    origin = models.ForeignKey(Import, models.CASCADE, related_name="repeats")
    revision = models.JSONField(
        null=True, blank=True, help_text="The post as this import read it, until the import is done."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["post", "origin"], name="one_repeat_an_import")]

    def __str__(self) -> str:
        return f"Post {self.post_id} in import {self.origin_id}"
