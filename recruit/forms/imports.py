from typing import Any

from django import forms

from recruit.forms.fields import ManyFilesField, WordsField, languages
from recruit.forms.tables import TableForm
from recruit.models import Fetch, Pool
from recruit.services.imports import fetching, questions
from recruit.services.pools import pools
from recruit.sources import REQUIRED

FIELD_LABELS = {
    "author": "Author",
    "text": "Text of the post",
    "date": "Date",
    "title": "Title, to go before the text",
    "id": "Id of the post",
    "name": "Author’s name",
    "handle": "Author’s handle",
    "link": "Author’s profile link",
    "email": "Author’s e-mail address",
    "network": "Author’s site",
}


class DestinationForm(forms.Form):
    """Asks for a name and a language, unless the pool is already known."""

    name = forms.CharField(
        label="Name of the pool",
        max_length=pools.LONGEST_NAME,
        help_text="Use an existing pool’s name to add to it.",
    )
    language = forms.ChoiceField(
        label="Language of the posts", choices=languages, initial=pools.DEFAULT_LANGUAGE
    )

    def __init__(self, *args: Any, pool: Pool | None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.pool = pool
        if pool:
            del self.fields["name"], self.fields["language"]

    @property
    def destination(self) -> Pool | str:
        return self.pool or str(self.cleaned_data["name"])

    @property
    def chosen_language(self) -> str:
        return str(self.cleaned_data.get("language", ""))


class UploadForm(DestinationForm):
    files = ManyFilesField(  # type: ignore[assignment]
        label="Files of posts",
        help_text="A table with an author and a text column (CSV, Excel, JSON), or an export from X, "
        "Mastodon, Bluesky, Reddit, Stack Exchange, Slack, Discord, Telegram or Discourse, or a bibliography "
        "(BibTeX, RIS, DBLP). Zipped is fine.",
    )
    network = forms.CharField(
        label="Site that the posts come from (optional)",
        required=False,
        max_length=100,
        help_text="For tables and forum dumps. It tells author 17 of one site from author 17 of another.",
    )
    field_order = ["files"]


class PostTableForm(TableForm):
    """Also offers the table's other columns, to keep as attributes of its people."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, labels=FIELD_LABELS, required=REQUIRED, **kwargs)
        self.initial["keep"] = kept = self.layout.get("kept", [])
        offered = [heading for heading in self.layout["header"] if heading in kept + self.layout["ignored"]]
        self.fields["keep"] = forms.MultipleChoiceField(
            label="Keep as attributes of the people",
            required=False,
            choices=[(heading, heading[-60:]) for heading in offered],
            widget=forms.CheckboxSelectMultiple,
            help_text="Crowds can be filtered and limited by these. Unticked columns are not stored.",
        )

    @property
    def shown_fields(self) -> dict[str, str]:
        return super().shown_fields | ({"attributes": "Attributes"} if self.initial["keep"] else {})

    def choices(self) -> dict[str, Any]:
        return super().choices() | {"keep": [] if self.changes_headings else self.cleaned_data["keep"]}


class FetchForm(DestinationForm):
    network: str
    max_posts = forms.IntegerField(
        label="Most posts to fetch",
        initial=fetching.DEFAULT_POSTS,
        min_value=1,
        max_value=fetching.MOST_POSTS,
    )

    def request(self) -> fetching.FetchRequest:
        asked = ("server", "hashtags", "accounts", "query", "login", "max_posts")
        values = {name: value for name, value in self.cleaned_data.items() if name in asked}
        return fetching.FetchRequest(self.network, **values)


def secret_field(label: str, help_text: str) -> forms.CharField:
    help_text += " Muster stores it encrypted, and only until the fetch is over."
    widget = forms.PasswordInput({"autocomplete": "off"})
    return forms.CharField(label=label, required=False, max_length=500, help_text=help_text, widget=widget)


class MastodonForm(FetchForm):
    network = Fetch.Network.MASTODON
    server = forms.CharField(max_length=200, initial="mastodon.social")
    hashtags = WordsField(
        max_length=2000,
        help_text="Muster reads these hashtags, and then other posts by the people who use them.",
    )
    secret = secret_field("Access token (optional)", "Some servers need one.")
    field_order = ["server", "hashtags", "secret", "max_posts"]


class BlueskyForm(FetchForm):
    network = Fetch.Network.BLUESKY
    accounts = WordsField(
        required=False, max_length=100_000, widget=forms.Textarea({"rows": 3}), help_text="Handles or links."
    )
    query = forms.CharField(
        label="Or search for", required=False, max_length=500, help_text="Bluesky’s search needs a login."
    )
    login = forms.CharField(label="Your handle (optional)", required=False, max_length=253)
    secret = secret_field("App password (optional)", "Make one in Bluesky’s settings.")
    field_order = ["accounts", "query", "login", "secret", "max_posts"]


class QuestionForm(forms.Form):
    """One of the questions that an import asks. The choice that is made sets one option."""

    title: str
    option: str

    def answer(self) -> dict[str, Any]:
        return {self.option: self.cleaned_data["choice"] == "yes"}


def _choice(label: str, yes: str, no: str) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices={"yes": yes, "no": no}, widget=forms.RadioSelect)


class DatesForm(QuestionForm):
    title, option = "Day or month first?", "day_first"
    choice = _choice(
        "What does 01/02/2024 mean in these files?",
        "1 February: the day comes first",
        "January 2: the month comes first",
    )


class PeopleForm(QuestionForm):
    title, option = "Are these the same people?", "same_people"
    choice = _choice(
        "Whom do this table’s author ids mean?",
        "The people who have those ids already",
        "Other people, who are numbered alike by chance",
    )


class AudienceForm(QuestionForm):
    title = "Was this conversation public?"
    public = forms.BooleanField(
        label="Anybody could read these messages", help_text="If it was private, discard the upload."
    )

    def answer(self) -> dict[str, Any]:
        return {"public": True}


QUESTION_FORMS = {questions.DATES: DatesForm, questions.PEOPLE: PeopleForm, questions.AUDIENCE: AudienceForm}
