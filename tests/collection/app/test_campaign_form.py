"""The campaign form, as it is sent with its script and without."""

import json

import pytest

from collection.forms.campaign import CampaignForm
from collection.forms.campaign.extra_fields import read_fields, split_fields
from collection.forms.campaign.rows import RowsAndText
from collection.services.campaigns.terms import AttributeTerms, Terms
from tests.collection.campaigning import TEN_CENTS, TYPED_FIELDS, start

USUAL = {"noun": "a film", "attribute": "decade", "size": 4}
ODD_FIELDS = [
    {"name": "A | B", "kind": "choice", "choices": ['12"', "a;b", "c, d"]},
    {"name": "Price", "kind": "number", "minimum": -0.5},
    {"name": "Number", "kind": "number", "maximum": 0},
]


@pytest.mark.parametrize("has_script", [True, False])
def test_the_form_reads_back_what_it_shows(actor, has_script):
    attributes = [
        AttributeTerms("place", {"Queens, NY": 0.125, "1950": 1000, "None: at all": 0}),
        AttributeTerms("zone", {"red 2": 1, "blue, 1": 1}),
    ]
    campaign = start(
        actor,
        attributes=attributes,
        size=9000,
        title="Our films",
        keywords={"None: at all": "zero, nil"},
        extra_fields=TYPED_FIELDS + ODD_FIELDS,
        reward=TEN_CENTS,
    )
    sent = CampaignForm.initial_from(Terms.of(campaign))
    for name, value in list(sent.items()):
        if isinstance(value, RowsAndText):
            shown = CampaignForm().fields[name].widget.get_context(name, value, {})
            sent |= (
                {name: "", f"{name}_rows": shown["rows"]} if has_script else {name: shown["widget"]["value"]}
            )
    form = CampaignForm(sent)
    assert form.is_valid(), form.errors
    assert form.terms() == Terms.of(campaign)


def test_text_left_in_the_box_follows_the_rows_and_empty_rows_are_skipped():
    rows = [[' 12"  disc ', "1/2"], ["", ""], ["a=b", "0,25"]]
    form = CampaignForm(USUAL | {"target_rows": json.dumps(rows), "target": "Other, 0.25"})
    assert form.is_valid(), form.errors
    assert form.terms().attributes[0].target == {'12" disc': 0.5, "a=b": 0.25, "Other": 0.25}


@pytest.mark.parametrize(
    ("name", "rows", "problem"),
    [
        ("target", '[["a", "1e999999999"]]', "is not a number"),
        ("target", '[["a", "2"], ["b", ""]]', "has no share"),
        ("target", '[["a", ""], ["A", ""]]', "twice"),
        ("target", '[["", "2"]]', "no value before it"),
        *[
            ("target", rows, "did not arrive")
            for rows in ("[", "{}", '[["a"]]', "[[1, 2]]", r'[["\ud800", ""]]')
        ],
        *[
            ("extra_fields", json.dumps([["Seats", "number", text, "required"]]), "Write the range")
            for text in ("many", "under 10", "over 0")
        ],
    ],
)
def test_bad_rows_are_refused_beside_their_input(name, rows, problem):
    form = CampaignForm(USUAL | {f"{name}_rows": rows})
    assert problem in form.errors[name][0]
    assert "<textarea" in str(form[name])


def test_fields_are_read_as_typed_or_pasted():
    text = (
        "Name\tType\nStreet\nSite (optional)\nSeats\tNumber\tno\t1 to 500\nSize | choice | S, M; L | optional"
    )
    assert read_fields(split_fields(text)) == [
        {"name": "Street", "required": True},
        {"name": "Site", "required": False},
        {"name": "Seats", "required": False, "kind": "number", "minimum": 1, "maximum": 500},
        {"name": "Size", "required": False, "kind": "choice", "choices": ["S, M", "L"]},
    ]
    assert "numbr" in CampaignForm(USUAL | {"extra_fields": "Seats | numbr"}).errors["extra_fields"][0]


def test_every_input_stands_on_the_page_once(actor, client, owner):
    client.force_login(owner)
    page = client.get(start(actor).get_absolute_url() + "edit/").text
    assert {name: page.count(f'id="id_{name}"') for name in CampaignForm().fields} == dict.fromkeys(
        CampaignForm().fields, 1
    )
