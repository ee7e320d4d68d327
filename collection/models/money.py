from decimal import Decimal
from typing import Any

from django.db import models

ZERO = Decimal("0.00")
MONEY: dict[str, Any] = {"max_digits": 12, "decimal_places": 2}


def total(rows: models.QuerySet[Any], field: str) -> Decimal:
    """SQLite adds decimals as floats, whose error is far below the cent that this rounds to."""
    return Decimal(rows.aggregate(total=models.Sum(field))["total"] or 0).quantize(ZERO)
