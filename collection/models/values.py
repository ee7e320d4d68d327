import math

from django.db import models

from collection.models.campaigns import Campaign
from collection.target import LONGEST_VALUE, AttributeValue, ValueId
from collection.target.bins import Bin


class Value(models.Model):
    """A value of an attribute. Code that changes one must then call `Campaign.renew_scheme`."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="values")
    attribute = models.PositiveSmallIntegerField(
        default=0, help_text="Its place in the campaign's attributes."
    )
    name = models.CharField(max_length=LONGEST_VALUE)
    position = models.PositiveIntegerField()
    weight = models.FloatField()
    quota = models.PositiveIntegerField()
    keywords = models.TextField(blank=True, help_text="Words that help to find people who know this value.")
    lower = models.FloatField(null=True, blank=True, help_text="A bin's lowest number or day, if it has one.")
    upper = models.FloatField(null=True, blank=True)
    promoted = models.BooleanField(
        default=False, help_text="An open attribute's value that workers are offered."
    )
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="spellings")
    dry = models.BooleanField(default=False)

    class Meta:
        ordering = ["attribute", "position", "pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["campaign", "attribute", "name"], name="one_value_of_an_attribute"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def key(self) -> ValueId:
        return str(self.pk)

    @property
    def bin(self) -> Bin:
        return Bin(
            -math.inf if self.lower is None else self.lower, math.inf if self.upper is None else self.upper
        )

    def plain(self, *, is_binned: bool) -> AttributeValue:
        its_bin = self.bin if is_binned else None
        merged_into = str(self.merged_into_id) if self.merged_into_id else None
        return AttributeValue(
            self.key, self.name, self.weight, self.quota, self.keywords, its_bin, self.promoted, merged_into
        )


class Combination(models.Model):
    """One value of each attribute. It gets its row when an answer first has it."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="combinations")
    key = models.CharField(max_length=100, help_text="The ids of its values, with commas between.")
    # These are copied from its values, so that lists can show, search and sort by them with one join.
    name = models.TextField()
    named_values = models.JSONField(help_text="Pairs of an attribute's name and a value's.")
    position = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "key"], name="one_row_a_combination")]

    def __str__(self) -> str:
        return self.name
