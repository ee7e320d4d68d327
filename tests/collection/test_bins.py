import pytest

from collection.services.campaigns.terms import AttributeTerms
from collection.target import AttributeValue, ListAttribute
from muster.errors import MusterError


def binned(kind, *names):
    terms = AttributeTerms("it", dict.fromkeys(names, 1), kind, "Number")
    terms.check(100, existing=())
    values = [AttributeValue(name, name, quota=1, bin=terms.bin_named(name)) for name in names]
    return ListAttribute("it", kind, "Number", values=values)


@pytest.mark.parametrize(
    ("names", "typed", "expected"),
    [
        (["1950s", "1960's", "the 1970s"], ["1959", " 1960 ", "١٩٧٥"], [0, 1, 2]),
        (["Under 10", "10–20", "20 to 30", "over 30"], ["9,5", "10", "20", "30", "30.1"], [0, 1, 2, 2, 3]),
        (["<= 0", "1-999", "1,000+"], ["−4", "999", "1 000", "2,500,000"], [0, 1, 2, 2]),
        (["-10 to -1", "0", "1..5"], ["-10", "0.0", "+5"], [0, 1, 2]),
        (["Cheap (up to $10)", "$10-$25", "Dear (25 or more)"], ["3", "10", "25"], [0, 1, 2]),
        (["0-99 km", "100 km and over"], ["99", "100"], [0, 1]),
        (["before 1950", "1950s to 1970s", "since 1980"], ["1949", "1979", "1980"], [0, 1, 2]),
        (["under 10k", "10k-1.1M", "2+ million"], ["5000", "1100000", "2000000"], [0, 1, 2]),
        (["500-1k", "1-5 thousand", "$1m and over"], ["600", "1000", "1000000"], [0, 1, 2]),
        (["under 500 m", "500m+"], ["499", "500"], [0, 1]),
        (["before 500 BC", "500-100 BC", "99 BC to 100 AD"], ["-501", "-100", "0"], [0, 1, 2]),
        (
            ["pre-1950", "Between 1950 and 1959", "1960’s", "1970–present"],
            ["1949", "1959", "1969", "2020"],
            [0, 1, 2, 3],
        ),
        (["1 bedroom", "2-3 (family)", "4+ bedrooms"], ["1", "3", "9"], [0, 1, 2]),
    ],
)
def test_a_number_falls_in_its_range(names, typed, expected):
    attribute = binned("number", *names)
    assert [names.index(attribute.read(text)[0].name) for text in typed] == expected


def test_a_date_falls_in_its_range_however_it_is_spelled():
    attribute = binned("date", "before 2020", "2020-2023", "2024-01 to 2024-06", "2024-07-01", "2030s")
    typed = ["31 Dec 2019", "2023-12-31", "30/06/2024", "July 1, 2024", "2039-12-31"]
    assert [attribute.read(text)[0] for text in typed] == attribute.values
    assert attribute.read("30.06.2024")[1] == "2024-06-30"


@pytest.mark.parametrize(
    ("kind", "typed", "cause"),
    [
        ("number", "banana", "not a number"),
        ("number", "1960s", "not a number"),
        ("number", "nan", "not a number"),
        ("number", "1,965", "thousands or a decimal"),
        ("number", "2017", "none of the ranges"),
        ("date", "1965", "not a date"),
        ("date", "01/02/1965", "day or the month"),
        ("date", "banana", "not a date"),
    ],
)
def test_what_is_no_number_or_in_no_range_is_refused(kind, typed, cause):
    with pytest.raises(MusterError, match=cause):
        binned(kind, "1950s", "1960s").read(typed)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["Old"], "not a range"),
        (["1-10", "5-20"], "overlap"),
        (["9-1"], "ends before"),
        (["under 1.000"], "thousands"),
        (["1½-2"], "not a range"),
        (["80s"], "not a range"),
    ],
)
def test_ranges_that_make_no_sense_are_refused(names, cause):
    with pytest.raises(MusterError, match=cause):
        binned("number", *names)


def test_centuries_are_not_taken_for_decades():
    with pytest.raises(MusterError, match="a decade or a century"):
        binned("number", "1700s", "1800s")
    centuries = binned("number", "1700s (1700 to 1799)", "1800s (1800 to 1899)")
    assert centuries.read("1859")[0].name == "1800s (1800 to 1899)"
    assert binned("number", "1900s", "1950s", "2000s").read("2005")[0].name == "2000s"
