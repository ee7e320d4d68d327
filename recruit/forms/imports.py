from typing import Any

from django import forms

from recruit import sources
from recruit.forms.fields import ManyFilesField, WordsField, languages
from recruit.models import Fetch, Pool
from recruit.services import fetching, pools

FIELD_LABELS = {
    "author": "Author",
    "text": "Text of the post",
    "id": "Id of the post",
    "date": "Date",
    "name": "Author’s name",
    "handle": "Author’s handle",
    "link": "Author’s profile link",
    "email": "Author’s e-mail address",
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
        "Mastodon, Bluesky, Reddit, Stack Exchange, Slack, Discourse or DBLP. Zipped is fine.",
    )
    network = forms.CharField(
        label="Site that the posts come from (optional)",
        required=False,
        max_length=100,
        help_text="For tables and forum dumps. It tells author 17 of one site from author 17 of another.",
    )
    field_order = ["files"]


class FetchForm(DestinationForm):
    network: str
    max_posts = forms.IntegerField(
        label="Most posts to fetch",
        initial=fetching.DEFAULT_POSTS,
        min_value=1,
        max_value=fetching.MOST_POSTS,
    )

    def request(self) -> fetching.Request:
        asked = ("server", "hashtags", "accounts", "query", "login", "max_posts")
        return fetching.Request(self.network, **{k: v for k, v in self.cleaned_data.items() if k in asked})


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


class ColumnsForm(forms.Form):
    def __init__(self, *args: Any, question: dict[str, Any], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        headers = [(name, name[:60]) for name in dict.fromkeys(question["header"]) if name]
        for field, label in FIELD_LABELS.items():
            required = field in sources.REQUIRED
            self.fields[field] = forms.ChoiceField(
                label=label,
                required=required,
                choices=[("", "Choose a column" if required else "None"), *headers],
                initial=question["found"].get(field),
            )

    def answer(self) -> dict[str, Any]:
        """Only what the requester changed, so that other files' columns are still recognised."""
        return {"columns": {field: self.cleaned_data[field] for field in self.changed_data}}


class DatesForm(forms.Form):
    order = forms.ChoiceField(
        label="What does 01/02/2024 mean in these files?",
        choices=[("day", "1 February: the day comes first"), ("month", "January 2: the month comes first")],
        widget=forms.RadioSelect,
    )

    def answer(self) -> dict[str, Any]:
        return {"day_first": self.cleaned_data["order"] == "day"}
