from decimal import Decimal
from typing import Any

from django.db import models

ZERO = Decimal("0.00")
MONEY: dict[str, Any] = {"max_digits": 12, "decimal_places": 2}


def in_cents(summed: Decimal | float | None) -> Decimal:
    """SQLite adds decimals as floats, whose error is far below the cent that this rounds to."""
    return Decimal(summed or 0).quantize(ZERO)


def total(rows: models.QuerySet[Any], field: str) -> Decimal:
    return in_cents(rows.aggregate(total=models.Sum(field))["total"])
