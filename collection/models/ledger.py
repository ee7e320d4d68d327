from typing import Any, NoReturn

from django.db import models
from django.utils import timezone

from collection.models.campaigns import Campaign
from collection.models.money import MONEY
from collection.models.workers import Task, Worker


def refuse_change(*args: Any, **kwargs: Any) -> NoReturn:
    raise TypeError("The ledger is append-only: add an entry that corrects this one.")


class AppendOnlyRows(models.QuerySet[Any]):
    update = delete = refuse_change


class AppendOnly(models.Model):
    objects = AppendOnlyRows.as_manager()

    class Meta:
        abstract = True

    def save(self, **kwargs: Any) -> None:
        if not self._state.adding:
            refuse_change()
        super().save(**kwargs)

    delete = refuse_change


class LedgerEntry(AppendOnly):
    """A credit or, when negative, the taking back of one."""

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="ledger")
    worker = models.ForeignKey(Worker, models.PROTECT, related_name="ledger")
    task = models.ForeignKey(Task, models.PROTECT, related_name="ledger")
    amount = models.DecimalField(**MONEY)
    reason = models.CharField(max_length=100)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "ledger entries"

    def __str__(self) -> str:
        return f"{self.amount}: {self.reason}"


class Payout(AppendOnly):
    """One file of amounts for the requester to pay. Muster moves no money."""

    class Kind(models.TextChoices):
        PLAIN = "plain"
        PROLIFIC = "prolific"

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="payouts")
    kind = models.CharField(max_length=10, choices=Kind)
    total = models.DecimalField(**MONEY)
    before_restore = models.BooleanField(
        default=False, help_text="Made after a backup that was then restored."
    )
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Payout {self.pk}"


class Payment(AppendOnly):
    payout = models.ForeignKey(Payout, models.PROTECT, related_name="payments")
    worker = models.ForeignKey(Worker, models.PROTECT, related_name="payments")
    amount = models.DecimalField(**MONEY)

    def __str__(self) -> str:
        return f"{self.amount} to {self.worker.alias}"
