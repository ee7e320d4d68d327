"""Amounts travel as strings, such as "0.10", because most JSON readers would round a number."""

import re
from decimal import Decimal
from typing import Annotated

from pydantic import BeforeValidator, WithJsonSchema

AMOUNT = r"[0-9]{1,10}(\.[0-9]{1,2})?"


def exact(text: object) -> Decimal:
    if not isinstance(text, str) or not re.fullmatch(AMOUNT, text):
        raise ValueError('write an amount as a string with at most two decimals, such as "0.10"')
    return Decimal(text)


MoneyIn = Annotated[
    Decimal,
    BeforeValidator(exact),
    WithJsonSchema({"type": "string", "format": "decimal", "pattern": f"^{AMOUNT}$"}),
]
Money = Annotated[
    Decimal, WithJsonSchema({"type": "string", "format": "decimal", "pattern": f"^-?{AMOUNT}$"})
]
