"""Keep text from being run or rewritten by a spreadsheet, and undo that when reading."""

import re

# This matches formulas, and digits that a spreadsheet would round, trim, or read as an exponent or a date.
_AT_RISK = re.compile(
    r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r]|(?:\d{12,}|0\d+|\d+[eE]\d+|\d{1,2}[-/]\d{1,4})\Z)",
)


def protect(text: str) -> str:
    return "'" + text if _AT_RISK.match(text) else text


def unprotect(text: str) -> str:
    return text[1:] if text.startswith("'") and _AT_RISK.match(text) else text
