from django.db import models
from django.utils import timezone


class Submission(models.Model):
    """A form that has been sent. Its response is encrypted with a key derived from the unstored request."""

    digest = models.CharField(max_length=64, primary_key=True)
    form = models.CharField(max_length=64, db_index=True, default="", help_text="A hash of the form's id.")
    sealed_response = models.TextField(blank=True, help_text="Empty until the view has answered.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.digest
