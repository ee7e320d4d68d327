import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from collection.target import divergence, parse_target, to_quotas
from muster.errors import MusterError


@pytest.mark.parametrize(
    "text",
    [
        "a=2,b=1",
        " a = 2 ; b = 1, ",
        "a: 2, b: 1",
        "a, 2\nb, 1",
        "a, 2, b, 1",
        "a;2\r\n\r\nb;1\r\n",
        "a\t2\t\nb\t1\t",
        '\ufeffValue,Share\n"a",2\n"b","1"',
        "Decade\tWanted\na\t2\nb\t1",
        "a = 2,0\nb = 1.0",
        "a=4/2,b=1",
    ],
)
def test_reads_a_target_however_it_is_typed(text):
    assert parse_target(text) == {"a": 2, "b": 1}


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("red, green, blue", {"red": 1, "green": 1, "blue": 1}),
        ("1950, 1960", {"1950": 1, "1960": 1}),
        ("1950,1960,1970,1980", {"1950": 1, "1960": 1, "1970": 1, "1980": 1}),
        ("Paris, Texas\nRome", {"Paris, Texas": 1, "Rome": 1}),
        ("Paris, Texas, 3\nRome, 0", {"Paris, Texas": 3, "Rome": 0}),
        ("1950,2\n1960,3", {"1950": 2, "1960": 3}),
        ("100-999=1,under 100=2", {"100-999": 1, "under 100": 2}),
        ("Zone 1\nZone 2", {"Zone 1": 1, "Zone 2": 1}),
        ("under 100\nover 100\nunknown", {"under 100": 1, "over 100": 1, "unknown": 1}),
        ("Under 18\nOver 65", {"Under 18": 1, "Over 65": 1}),
        ("Under 18, 18 to 65, Over 65", {"Under 18": 1, "18 to 65": 1, "Over 65": 1}),
        ("Under 18, 2\nOver 65, 1", {"Under 18": 2, "Over 65": 1}),
        ("up to 1,500\nover 1,500", {"up to 1,500": 1, "over 1,500": 1}),
        ("under $1,000, over $1,000", {"under $1,000": 1, "over $1,000": 1}),
        ("small\n100-2,500\nover 2,500", {"small": 1, "100-2,500": 1, "over 2,500": 1}),
        ("Under 18,30\nOver 65,60\nAdult,10", {"Under 18": 30, "Over 65": 60, "Adult": 10}),
        ("over 1,000, 2\nunder 1,000\t1", {"over 1,000": 2, "under 1,000": 1}),
        ("9:00\n12:30", {"9:00": 1, "12:30": 1}),
        ('"16:9", "4:3"', {"16:9": 1, "4:3": 1}),
        ('"Windows 10"\n“Ubuntu 22”', {"Windows 10": 1, "Ubuntu 22": 1}),
        ("Zone 1,2\nCentre,3", {"Zone 1": 2, "Centre": 3}),
        ("1950:2,1960:3", {"1950": 2, "1960": 3}),
        ("Zone,Share\nZone 1,2\nZone 2,3", {"Zone 1": 2, "Zone 2": 3}),
        ("<=10\n>=11", {"<=10": 1, ">=11": 1}),
        ("<=10=2,>=11=1", {"<=10": 2, ">=11": 1}),
        ("<=10, 2\n>=11, 1", {"<=10": 2, ">=11": 1}),
        ("a=0,5,b=0,25", {"a": 0.5, "b": 0.25}),
        ("a, 0.125\nb, .875", {"a": 0.125, "b": 0.875}),
        ("a, 33%\nb, 33 %\nc, 33%\nd, 0", {"a": 33, "b": 33, "c": 33, "d": 0}),
        ("a, 5", {"a": 5}),
    ],
)
def test_tells_values_from_shares(text, weights):
    assert parse_target(text) == weights


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "at least one value"),
        ("a=0,b=0", "Every share is zero"),
        ("a=-1,b=2", "zero or more"),
        ("a=1,A=2", "twice"),
        ("a, 1\nb", "“b” has no share"),
        ("a=lots\nb=1", "does not end in a share"),
        ("a=lots,b=1", "does not end in a share"),
        ("a=nan", "does not end in a share"),
        ("=3", "no value"),
        ("Windows 10\nUbuntu 22", "share or part of the name"),
        ("red 70%\nblue 30%", "share or part of the name"),
        ("16:9, 4:3", "share or part of the name"),
        ("unter 1,5\nüber 2,5", "share or part of the name"),
        ("small, 2\nab 1,500", "share or part of the name"),
        ("under 18,1\nover 65,2", "could be a share or part of the name"),
        ("small, 2\nover 1,000", "“over 1,000” has no share"),
        ("100,200,300", "one value or several"),
        ("a=1/0", "not a number"),
        ("a=" + "9" * 400, "share"),
        ("a=1,000\nb=500", "thousands or a decimal"),
        ("a=50%,b=30%", "add up to 80%"),
        ("a=50%,b=50", "percentages and some are not"),
        ("\n".join(f"v{n}x" for n in range(501)), "limit is 500"),
        ("a=" + " " * 90_000 + "b\nc=1", "too long"),
        ("x" * 100_001, "too long"),
    ],
    ids=lambda each: each[:20],
)
def test_refuses_shares_that_make_no_sense(text, message):
    with pytest.raises(MusterError, match=message) as refusal:
        parse_target(text)
    assert refusal.value.field == "target"


def test_quotas_go_by_largest_remainder():
    assert to_quotas({"a": 1, "b": 1, "c": 1, "d": 0}, 10) == {"a": 4, "b": 3, "c": 3, "d": 0}
    assert to_quotas({"a": 0.14, "b": 0.27, "c": 0.59}, 10) == {"a": 1, "b": 3, "c": 6}


@given(st.lists(st.integers(0, 1000), min_size=1, max_size=9).filter(any), st.integers(1, 10**6))
def test_quotas_add_up_and_stay_within_one_of_their_share(weights, size):
    quotas = to_quotas({str(place): weight for place, weight in enumerate(weights)}, size).values()
    assert sum(quotas) == size
    assert all(
        abs(quota - size * weight / sum(weights)) < 1 for quota, weight in zip(quotas, weights, strict=True)
    )


@pytest.mark.parametrize(("weights", "size"), [({"a": 1}, 0), ({"a": math.nan}, 5), ({"a": math.inf}, 5)])
def test_quotas_need_a_size_and_finite_shares(weights, size):
    with pytest.raises(MusterError):
        to_quotas(weights, size)


def test_divergence_tends_to_the_papers_example():
    counts = {"south": 10**6, "north": 2 * 10**6, "center": 3 * 10**6}
    assert divergence([dict.fromkeys(counts, 1)], counts) == pytest.approx(0.0959, abs=1e-4)


def test_divergence_is_finite_with_an_empty_value_or_a_zero_share():
    assert divergence([{"a": 1, "b": 0}], {"b": 4}) == pytest.approx(math.log(5 / 0.5))
