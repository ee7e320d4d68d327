from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from muster.errors import MusterError
from muster.files.dates import AmbiguousDateError, DateColumn, parse_date

NOON = datetime(2024, 2, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        *("2024-02-01T12:00:00Z", "2024-02-01 12:00", "2024-02-01T17:30:00+0530", "2024-02-01 12:00:00 UTC"),
        *("2024/02/01 12:00", "2024-2-1 12:00", "01.02.2024 12:00", "1 February 2024, 12:00 PM"),
        *("Feb 1st, 2024 7:00 AM EST", "Thu Feb 01 12:00:00 +0000 2024", "Thu Feb 01 04:00:00 PST 2024"),
        *("Thu, 01 Feb 2024 13:00:00 +0100", "Thu Feb 01 2024 14:00:00 GMT+0200 (Eastern European Time)"),
        *("1706788800", "1706788800.0", "1706788800000", "45323.5", "20240201120000", "01-Feb-24 12:00"),
        *("2024年2月1日12:00", "Feb 1, 2024 · 12:00 PM UTC"),
    ],
)
def test_usual_spellings_agree(text):
    assert parse_date(text) == NOON


@pytest.mark.parametrize("text", ["", " ", "N/A", "null", "0000-00-00 00:00:00"])
def test_missing_value_markers_parse_as_none(text):
    assert parse_date(text) is None


@pytest.mark.parametrize("text", ["yesterday", "12:30", "March 5", "31/31/2024", "7", "1 Feb 2024 10:00 XYZ"])
def test_incomplete_or_invalid_dates_are_refused(text):
    with pytest.raises(MusterError, match=r"Line 4: .* is not a date"):
        DateColumn().parse(text, 4)


@pytest.mark.parametrize(("other", "month"), [("25/12/2024", 2), ("12/25/24 10:00", 1)])
def test_the_rest_of_the_column_settles_the_order(other, month):
    assert DateColumn(lambda: ["01/02/2024", "", other]).parse("01/02/2024", 2).month == month


@pytest.mark.parametrize("others", [[], ["25/12/2024", "12/25/2024"]])
def test_an_unsettled_order_stops_unless_it_is_given(others):
    with pytest.raises(AmbiguousDateError, match=r"Line 2: “01/02/2024”.*Say which comes first"):
        DateColumn(lambda: others).parse("01/02/2024", 2)
    assert DateColumn(lambda: others, day_first=True).parse("01/02/2024", 2).month == 2


def test_day_first_leaves_year_first_dates_alone():
    assert parse_date("2024/02/01 12:00", day_first=True) == NOON


@given(st.datetimes(min_value=NOON.replace(year=1975, tzinfo=None), max_value=NOON.replace(tzinfo=None)))
def test_any_moment_is_read_back(moment):
    moment = moment.replace(microsecond=0, tzinfo=UTC)
    assert parse_date(f"{moment:%d/%m/%Y %H:%M:%S}", day_first=True) == moment
    assert parse_date(f"{moment:%m-%d-%Y %I:%M:%S %p}", day_first=False) == moment
    assert parse_date(str(int(moment.timestamp()))) == moment


@given(st.text("0123456789/-.:+ TZMar", max_size=25))
def test_any_text_gives_a_date_or_a_message(text):
    try:
        moment = parse_date(text)
    except MusterError:
        return
    assert moment is None or moment.tzinfo is UTC
