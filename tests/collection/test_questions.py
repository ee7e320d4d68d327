import pytest

from collection.presentation.questions import question_text
from collection.target import AttributeValue, ListAttribute, Scheme

DECADES = ["1880s", "1950s", "1960s", "1990s", "2000s"]
GENRES = ["horror", "action", "Other", "under 90 minutes"]
SCHEME = Scheme(
    [
        ListAttribute(name, values=[AttributeValue(value, value, quota=1) for value in values])
        for name, values in [("decade", DECADES), ("genre", GENRES)]
    ],
    size=5,
)


@pytest.mark.parametrize(
    ("noun", "menu", "sentence"),
    [
        ("a film", None, "Name a film"),
        ("a film", ["1960s", "horror"], "Name a 1960s horror film"),
        ("a film", [*DECADES, "action"], "Name an action film"),
        ("an old film", ["1950s", *GENRES], "Name a 1950s old film"),
        ("a film", ["1880s", *GENRES], "Name an 1880s film"),
        ("a film", [*DECADES[:4], *GENRES], "Name a film from any decade but the 2000s"),
        ("a film", ["1950s", "1960s", "horror"], "Name a horror film whose decade is the 1950s or 1960s"),
        ("a film", ["1950s", "Other"], "Name a 1950s film whose genre is Other"),
        (
            "something to watch",
            ["1950s", "horror"],
            "Name something to watch whose decade is the 1950s, and whose genre is horror",
        ),
    ],
)
def test_a_task_reads_as_a_sentence(noun, menu, sentence):
    assert question_text(noun, SCHEME, menu) == sentence
