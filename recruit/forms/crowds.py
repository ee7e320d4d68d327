from typing import Any

from django import forms
from django.db.models import QuerySet

from recruit.formation import LARGEST_CROWD, LONGEST_QUERY
from recruit.forms.fields import day_field
from recruit.models import Crowd, Pool
from recruit.services.crowds import crowds
from recruit.services.crowds.choices import Reach
from recruit.services.crowds.comparing import METHOD_NAMES
from recruit.services.people.lists import LONGEST_LIST
from recruit.sources.records import MAX_NAME_CHARACTERS


class TopicForm(forms.Form):
    query = forms.CharField(
        label="Topic",
        required=False,
        max_length=LONGEST_QUERY,
        help_text='Words or a whole abstract. Also: "exact phrase", -unwanted, this OR that',
        widget=forms.Textarea(
            {"rows": 1, "placeholder": "What should they know about?", "data-enter-submits": True}
        ),
    )
    size = forms.IntegerField(
        label="People", initial=crowds.DEFAULT_SIZE, min_value=1, max_value=LARGEST_CROWD
    )


class PoolTopicForm(TopicForm):
    pool = forms.ModelChoiceField(Pool.objects.none(), empty_label=None)

    def __init__(self, *args: Any, pools: QuerySet[Pool], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["pool"].queryset = pools  # type: ignore[attr-defined]


class ShortTopicForm(PoolTopicForm):
    """For a form that is sent with GET, where the topic has to fit in an address."""

    query = forms.CharField(label="Topic", max_length=1000, error_messages={"required": "Type a topic."})


def people_field(label: str, rows: int, required: bool) -> forms.CharField:
    return forms.CharField(
        label=label,
        required=required,
        max_length=LONGEST_LIST,
        help_text="One on each line: a name, author id, handle, e-mail address or profile link.",
        widget=forms.Textarea({"rows": rows}),
    )


class NewCrowdForm(PoolTopicForm):
    examples = people_field("Example people", rows=3, required=False)


class ExamplesForm(forms.Form):
    examples = people_field("Example people", rows=2, required=True)


class LeaveOutForm(forms.Form):
    people = people_field("People to leave out", rows=8, required=True)
    coauthors = forms.BooleanField(
        label="Leave out their co-authors too",
        required=False,
        help_text="These are the people who share a text with them in this pool.",
    )


class FilterForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_CHARACTERS)
    kind = forms.ChoiceField(choices={"only": "is", "without": "is not"})
    value = forms.CharField(max_length=MAX_NAME_CHARACTERS, strip=False)
    remove = forms.BooleanField(required=False)


class LimitForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_CHARACTERS)
    at_most = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_CROWD)


class RefineForm(TopicForm):
    method = forms.ChoiceField(choices=METHOD_NAMES)
    since = day_field("Posts from")
    until = day_field("Posts up to")
    min_posts = forms.IntegerField(label="Fewest matching posts", min_value=1, max_value=1_000_000)
    reach = forms.ChoiceField(label="Can be reached", choices=Reach.choices, required=False)

    def __init__(self, *args: Any, crowd: Crowd, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        asked = {"query": crowd.query, "size": crowd.size, "method": crowd.method}
        self.initial = asked | vars(crowds.choices_of(crowd))

    def changes(self) -> dict[str, Any]:
        days = {name: str(self.cleaned_data[name] or "") for name in ("since", "until")}
        return self.cleaned_data | days
