from django.db import models

from collection.models.campaigns import Campaign


class Logo(models.Model):
    """A campaign's logo. It is kept in the database, so that every server and every backup has it."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="logo")
    digest = models.CharField(max_length=64, db_index=True, help_text="Of the picture. It is its address.")
    png = models.BinaryField()

    def __str__(self) -> str:
        return f"Logo of {self.campaign}"
