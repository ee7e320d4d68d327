from typing import Any

from django import forms
from django.db.models import QuerySet

from recruit.formation import LARGEST_CROWD
from recruit.forms.fields import day_field
from recruit.models import Crowd, Pool
from recruit.services.crowds import crowds
from recruit.services.crowds.choices import Reach
from recruit.services.crowds.comparing import METHOD_NAMES


class TopicForm(forms.Form):
    query = forms.CharField(
        label="Topic",
        max_length=crowds.LONGEST_QUERY,
        widget=forms.TextInput({"placeholder": "What should they know about?"}),
        error_messages={"required": "Type a topic."},
    )
    size = forms.IntegerField(
        label="People", initial=crowds.DEFAULT_SIZE, min_value=1, max_value=LARGEST_CROWD
    )


class NewCrowdForm(TopicForm):
    pool = forms.ModelChoiceField(Pool.objects.none(), empty_label=None)

    def __init__(self, *args: Any, pools: QuerySet[Pool], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["pool"].queryset = pools  # type: ignore[attr-defined]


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
