"""The campaign form's inputs, and the sections in which they stand."""

from dataclasses import asdict
from typing import Any, cast

from django import forms
from django.db.models import QuerySet
from django.utils.text import Truncator

from collection.estimation import ESTIMATORS
from collection.fields import TypedField
from collection.forms.campaign.attributes import (
    ATTRIBUTE_NUMBERS,
    ATTRIBUTE_PARTS,
    attribute_fields,
    initial_attribute,
    numbered,
    take_attributes,
)
from collection.forms.campaign.extra_fields import FIELD_ROWS, read_fields, row_of
from collection.forms.campaign.rows import RowsAndText, RowsField
from collection.forms.campaign.wording import WordingFields
from collection.forms.widgets import text_input, textarea
from collection.selection import LIVE_SELECTORS
from collection.services.campaigns.terms import Terms
from muster.errors import MusterError
from recruit.models import Crowd

POLICY_LABELS = {
    "steer": "Steer: ask each person for what is missing",
    "quota": "Quota: ask for anything, and set aside the excess",
    "crowddec": "CrowdDEC: choose who may answer",
    "random": "Random: draw who may answer",
    "none": "None: keep whatever comes",
}
# These inputs are always in view, and form.html places each of them itself.
MAIN_FIELDS = ("language", "noun", "crossed", "size", "title", "instructions")
MORE_OPTIONS = "More options"
# The sections that unfold, in order. An input that is listed nowhere goes under "More options".
SECTIONS = {
    "Ask more about each name": ("extra_fields",),
    "Wording and look": ("question", "name_label", "extra_consent", "thanks", "accent"),
    "Closing date and reminders": ("closes_on", "remind_after_days"),
    "Rewards": ("reward", "check_reward", "budget", "currency"),
    MORE_OPTIONS: (),
    "Advanced": ("policy", "estimator", "selector"),
}


def money_field(**options: Any) -> forms.DecimalField:
    return forms.DecimalField(required=False, min_value=0, decimal_places=2, max_digits=12, **options)


class CampaignForm(WordingFields):
    noun = forms.CharField(label="What should people name?", widget=text_input("a restaurant in New York"))
    crossed = forms.BooleanField(
        label="Balance every combination too",
        required=False,
        help_text="Otherwise each attribute is balanced on its own, which is much easier to fill.",
    )
    size = forms.IntegerField(label="How many in all?", min_value=1)

    reward = money_field(label="Reward for a new name")
    check_reward = money_field(label="Reward for a check")
    budget = money_field(help_text="Never overspent. Empty for no limit.")
    currency = forms.CharField(required=False, initial="USD")

    closes_on = forms.DateField(
        label="Closing date",
        required=False,
        widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
        help_text="Workers see it, and the campaign closes when that day ends. Empty to stay open.",
    )
    remind_after_days = forms.IntegerField(
        label="Remind people after this many quiet days",
        required=False,
        min_value=1,
        help_text="By e-mail, at most twice a person, also if they began and stopped. Empty for none.",
    )

    title = forms.CharField(required=False, help_text="Workers see it too. Empty for an automatic one.")
    instructions = forms.CharField(
        required=False, widget=textarea(2), help_text="Shown with each question. It can use Markdown."
    )
    extra_fields = RowsField(
        FIELD_ROWS,
        read_fields,
        "Street\nSeats | number | 1 to 500\nWebsite | link | optional",
        label="Extra fields",
        help_text="Type one a line, or paste from a spreadsheet. Each is text, a number, a date, a link or "
        "a choice, and what workers enter is checked against that.",
    )
    keywords = forms.CharField(
        required=False,
        widget=textarea(2, "Brooklyn: Williamsburg, Bushwick"),
        help_text="Words that help to find people who know a value.",
    )
    cap = forms.IntegerField(
        label="Most from one person",
        required=False,
        min_value=1,
        help_text="Empty for half the list, or 20 if more.",
    )
    check_share = forms.FloatField(label="Checks per entity", required=False, initial=Terms.check_share)
    policy = forms.ChoiceField(
        choices=list(POLICY_LABELS.items()),
        required=False,
        help_text="The defaults here suit almost every list.",
    )
    estimator = forms.ChoiceField(
        choices=[(name, name) for name in ESTIMATORS],
        required=False,
        initial=Terms.estimator,
        help_text="How Muster learns what each person knows.",
    )
    selector = forms.ChoiceField(
        choices=[(name, name) for name in LIVE_SELECTORS],
        required=False,
        initial=Terms.selector,
        help_text="For CrowdDEC only.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for number in ATTRIBUTE_NUMBERS:
            self.fields.update(attribute_fields(number))

    @staticmethod
    def initial_from(terms: Terms) -> dict[str, Any]:
        initial = asdict(terms)
        for number, each in enumerate(terms.attributes, start=1):
            initial |= initial_attribute(each, number)
        return initial | {
            "title": "" if terms.title == terms.automatic_title else terms.title,
            "keywords": "\n".join(f"{value}: {words}" for value, words in terms.keywords.items()),
            "extra_fields": RowsAndText([row_of(TypedField(**each)) for each in terms.extra_fields]),
            "reward": terms.reward or None,
            "check_reward": terms.check_reward or None,
        }

    def attribute_rows(self) -> list[dict[str, Any]]:
        """The fields of each attribute, and whether it is in use."""
        rows = [
            {name: self[numbered(name, number)] for name in ATTRIBUTE_PARTS} for number in ATTRIBUTE_NUMBERS
        ]
        return [{**row, "in_use": bool(row["attribute"].value() or row["target"].value())} for row in rows]

    def sections(self) -> list[dict[str, Any]]:
        """Return the collapsed sections of the form. One is open if it has an error to show."""
        placed = {*MAIN_FIELDS, *(name for names in SECTIONS.values() for name in names)}
        placed |= {numbered(part, number) for part in ATTRIBUTE_PARTS for number in ATTRIBUTE_NUMBERS}
        sections = SECTIONS | {MORE_OPTIONS: tuple(name for name in self.fields if name not in placed)}
        return [
            {
                "title": title,
                "fields": [self[name] for name in names],
                "open": any(name in self.errors for name in names),
            }
            for title, names in sections.items()
        ]

    def terms(self) -> Terms:
        given = {name: value for name, value in self.cleaned_data.items() if value not in (None, "")}
        attributes = take_attributes(given)
        values = [value for attribute in attributes for value in attribute.target]
        given["keywords"] = parse_keywords(given.get("keywords", ""), values)
        return Terms(attributes=attributes, **given)


def parse_keywords(text: str, values: list[str]) -> dict[str, str]:
    """Read lines of "value: words". The longest value that fits wins, since a value may contain a colon."""
    keywords = {}
    for line in filter(None, map(str.strip, text.splitlines())):
        starts = [value for value in values if line.casefold().startswith(f"{value.casefold()}:")]
        if not starts:
            raise MusterError(
                f"“{line}” does not begin with one of the values and a colon.", field="keywords"
            )
        value = max(starts, key=len)
        keywords[value] = line[len(value) + 1 :].strip()
    return keywords


class CrowdField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, obj: Crowd) -> str:
        return f"{Truncator(str(obj)).chars(40)} ({obj.pool})"


class CrowdChoiceForm(forms.Form):
    crowd = CrowdField(
        Crowd.objects.none(),
        label="Choose a crowd",
        required=False,
        empty_label="No crowd",
        help_text="Each person in it gets a link. Without one, use the open link, or recruit later.",
    )

    def __init__(self, *args: Any, crowds: QuerySet[Crowd], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        cast(CrowdField, self.fields["crowd"]).queryset = crowds
