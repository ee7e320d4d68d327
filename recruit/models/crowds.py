from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.text import Truncator

from recruit.models.people import Person
from recruit.models.pools import Pool

LONGEST_TITLE = 90


class Crowd(models.Model):
    # The keys of `choices` that list people by id.
    PEOPLE_CHOICES = ("examples", "right", "wrong", "pinned", "excluded", "coauthors_of")

    pool = models.ForeignKey(Pool, models.CASCADE, related_name="crowds")
    query = models.TextField()
    method = models.CharField(max_length=20, default="wise")
    size = models.PositiveIntegerField(default=10, help_text="How many people were asked for.")
    choices = models.JSONField(default=dict, blank=True, help_text="Senses, pins, filters and the like.")
    explanation = models.JSONField(default=dict, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return Truncator(self.query).chars(LONGEST_TITLE) or "People like the examples"

    def get_absolute_url(self) -> str:
        return reverse("recruit:crowd", args=[self.pool.workspace.slug, self.pk])

    @property
    def is_abridged(self) -> bool:
        return len(self.query) > LONGEST_TITLE

    @property
    def has_scores(self) -> bool:
        """Whether its scores are on the common scale. Those of PIN and of the first release are not."""
        return self.method == "wise" and "weak" in self.explanation


class Seat(models.Model):
    crowd = models.ForeignKey(Crowd, models.CASCADE, related_name="seats", db_index=False)
    person = models.ForeignKey(Person, models.CASCADE, related_name="seats")
    rank = models.PositiveIntegerField()
    score = models.FloatField(default=0)
    evidence = models.JSONField(default=dict, blank=True, help_text="Names of `subtopics`, and best `posts`.")

    class Meta:
        ordering = ["rank"]
        constraints = [models.UniqueConstraint(fields=["crowd", "person"], name="one_seat_each")]

    def __str__(self) -> str:
        return f"Seat {self.rank} of crowd {self.crowd_id}"
