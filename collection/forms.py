from dataclasses import asdict
from decimal import Decimal
from typing import Any, cast

from django import forms
from django.db.models import QuerySet
from django.utils.text import Truncator

from collection.estimation import ESTIMATORS
from collection.models import Batch
from collection.selection import SELECTORS
from collection.services.campaigns.terms import AttributeTerms, Terms
from collection.services.inviting.invitations import Mailing
from collection.target import MOST_ATTRIBUTES, AttributeKind, parse_target
from collection.wording_forms import WordingFields
from muster.errors import MusterError
from recruit.models import Crowd

POLICY_LABELS = {
    "steer": "Steer: ask each person for what is missing",
    "quota": "Quota: ask for anything, and set aside the excess",
    "crowddec": "CrowdDEC: choose who may answer",
    "random": "Random: draw who may answer",
    "none": "None: keep whatever comes",
}
KIND_LABELS = {
    AttributeKind.CHOICE: "Choosing one of the values",
    AttributeKind.NUMBER: "Typing a number, which falls in one of the ranges",
    AttributeKind.DATE: "Giving a date, which falls in one of the ranges",
    AttributeKind.OPEN: "Writing in any value",
}
ATTRIBUTE_PARTS = ("attribute", "kind", "asks_for", "limit", "target")
ATTRIBUTE_NUMBERS = range(1, MOST_ATTRIBUTES + 1)
OPTIONAL = "(optional)"


def textarea(rows: int, placeholder: str = "") -> forms.Textarea:
    return forms.Textarea({"rows": rows, "placeholder": placeholder})


def text_input(placeholder: str) -> forms.TextInput:
    return forms.TextInput({"placeholder": placeholder})


def money_field(**options: Any) -> forms.DecimalField:
    return forms.DecimalField(required=False, min_value=0, decimal_places=2, max_digits=12, **options)


def attribute_fields(number: int) -> dict[str, forms.Field]:
    """The fields for one attribute. Only the first must be filled in."""
    is_first = number == 1
    fields: dict[str, forms.Field] = {
        "attribute": forms.CharField(
            label="What should the list be balanced by?" if is_first else f"Attribute {number}",
            required=is_first,
            widget=text_input("borough" if is_first else "cuisine"),
        ),
        "kind": forms.ChoiceField(
            label="Workers give it by", choices=list(KIND_LABELS.items()), required=False
        ),
        "asks_for": forms.CharField(label="What do workers type?", required=False, widget=text_input("Year")),
        "limit": forms.IntegerField(label="Most entities with any one value", required=False, min_value=1),
        "target": forms.CharField(
            label="Values and their shares" if is_first else f"Values of attribute {number}",
            required=False,
            widget=textarea(6, "Bronx\nBrooklyn\nManhattan" if is_first else "Chinese\nItalian\nMexican"),
            help_text="One a line. Values alone get equal shares. Or add a count or percentage to each, "
            "as in “Bronx, 30%”, or paste two columns from a spreadsheet.",
        ),
    }
    return {numbered(name, number): field for name, field in fields.items()}


def numbered(name: str, number: int) -> str:
    return name if number == 1 else f"{name}_{number}"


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
    instructions = forms.CharField(required=False, widget=textarea(2))
    extra_fields = forms.CharField(
        required=False,
        widget=textarea(2, f"Street\nWebsite {OPTIONAL}"),
        help_text=f"Other things to ask about each name, one a line. End a line with {OPTIONAL} if it is.",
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
    policy = forms.ChoiceField(choices=list(POLICY_LABELS.items()), required=False)
    estimator = forms.ChoiceField(
        choices=[(name, name) for name in ESTIMATORS], required=False, initial=Terms.estimator
    )
    selector = forms.ChoiceField(
        choices=[(name, name) for name in SELECTORS if name != "enumeration"],
        required=False,
        initial=Terms.selector,
        help_text="For CrowdDEC only.",
    )

    MAIN_FIELDS = ("noun", "attribute", "target", "size")
    TIME_FIELDS = ("closes_on", "remind_after_days")
    REWARD_FIELDS = ("reward", "check_reward", "budget", "currency")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for number in ATTRIBUTE_NUMBERS:
            self.fields.update(attribute_fields(number))

    @staticmethod
    def initial_from(terms: Terms) -> dict[str, Any]:
        initial = asdict(terms)
        for number, each in enumerate(terms.attributes, start=1):
            rows = [
                quoted(value) if each.is_open else f"{value}, {share_text(weight)}"
                for value, weight in each.target.items()
            ]
            parts = [each.name, each.kind, each.asks_for, each.limit, "\n".join(rows)]
            initial |= {
                numbered(name, number): part for name, part in zip(ATTRIBUTE_PARTS, parts, strict=True)
            }
        return initial | {
            "title": "" if terms.title == terms.automatic_title else terms.title,
            "keywords": "\n".join(f"{value}: {words}" for value, words in terms.keywords.items()),
            "extra_fields": "\n".join(
                f["name"] + ("" if f["required"] else f" {OPTIONAL}") for f in terms.extra_fields
            ),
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
        rewards = [self[name] for name in self.REWARD_FIELDS]
        times = [self[name] for name in self.TIME_FIELDS]
        placed = self.MAIN_FIELDS + self.REWARD_FIELDS + self.TIME_FIELDS
        others = [field for field in self if field.name not in placed]
        return [
            {"title": title, "fields": fields, "open": any(field.errors for field in fields)}
            for title, fields in [
                ("Closing date and reminders", times),
                ("Rewards", rewards),
                ("More options", others),
            ]
        ]

    def terms(self) -> Terms:
        given = {name: value for name, value in self.cleaned_data.items() if value not in (None, "")}
        attributes = take_attributes(given)
        extras = [line.strip() for line in given.get("extra_fields", "").splitlines() if line.strip()]
        given["extra_fields"] = [
            {"name": line.removesuffix(OPTIONAL).strip(), "required": not line.endswith(OPTIONAL)}
            for line in extras
        ]
        values = [value for attribute in attributes for value in attribute.target]
        given["keywords"] = parse_keywords(given.get("keywords", ""), values)
        return Terms(attributes=attributes, **given)


def take_attributes(given: dict[str, Any]) -> list[AttributeTerms]:
    """Remove the attributes' fields from the form's data, and return the attributes that are in use."""
    attributes = []
    for number in ATTRIBUTE_NUMBERS:
        name, kind, asks_for, limit, text = (
            given.pop(numbered(part, number), None) for part in ATTRIBUTE_PARTS
        )
        if name or text:
            try:
                target = parse_target(text or "") if text or kind != AttributeKind.OPEN else {}
            except MusterError as error:
                raise MusterError(str(error), field=numbered("target", number)) from None
            attributes.append(
                AttributeTerms(name or "", target, kind or AttributeKind.CHOICE, asks_for or "", limit)
            )
    return attributes


def quoted(value: str) -> str:
    """In quotation marks, a value is read back whole, whatever commas and numbers it has."""
    return f"“{value}”"


class CrowdField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, obj: Crowd) -> str:
        return f"{Truncator(obj.query).chars(40)} ({obj.pool})"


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


def share_text(weight: float) -> str:
    """Format a share. A zero is added to three decimals, which could be read back as thousands."""
    text = f"{Decimal(str(weight)).normalize():f}"
    return f"{text}0" if len(text.partition(".")[2]) == 3 else text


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


class OpenLinkForm(forms.Form):
    places = forms.IntegerField(label="Most people who may join", min_value=1, initial=100)
    prolific_code = forms.CharField(
        label="Prolific completion code", required=False, help_text="Only for a study on Prolific."
    )


class KnownNamesForm(forms.Form):
    file = forms.FileField(
        help_text="CSV or xlsx, with a column headed “name” and, if you like, one headed “value”."
    )
    qualify = forms.BooleanField(
        label="Use them as a warm-up, in which new workers must give their values", required=False
    )


class DraftForm(forms.Form):
    channel = forms.ChoiceField(label="By", choices=Batch.Channel.choices)
    reminder = forms.BooleanField(
        label="As a reminder, to those who were invited and have not come", required=False
    )
    note = forms.CharField(label="A note of your own", required=False, widget=textarea(2))
    server = forms.CharField(
        label="Your Mastodon server",
        required=False,
        max_length=200,
        widget=text_input("mastodon.social"),
        help_text="Only for direct posts. It sets how long they can be.",
    )

    def draft(self) -> Mailing:
        return Mailing(**self.cleaned_data)


class SendForm(DraftForm):
    """The previewed draft again, with the credential that only sending needs."""

    token = forms.CharField(
        label="Access token",
        required=False,
        widget=forms.PasswordInput({"autocomplete": "off"}),
        help_text="With the write:statuses scope. It is forgotten when the batch ends.",
    )
