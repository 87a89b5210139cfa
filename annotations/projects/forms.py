from collections.abc import Sequence
from textwrap import wrap
from typing import Any

from django import forms
from django.utils.text import slugify

from aggregator.errors import InputError
from annotations.content import is_hidden
from annotations.forms import EditForm
from annotations.models import Project, Question
from annotations.projects.actions import SETTINGS
from annotations.votes.questions import MOST_QUESTIONS, check_names


class LinesField(forms.CharField):
    widget = forms.Textarea({"rows": 4})

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class NewProjectForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = ["name", "votes_per_item", "instructions"]
        widgets = {"instructions": forms.Textarea({"rows": 4})}


class QuestionFields(forms.ModelForm):
    class Meta:
        model = Question
        fields = ["prompt", "key", "kind", "optional"]
        labels = {"prompt": "Question"}


class NewQuestionForm(QuestionFields):
    field_order = ["prompt", "classes"]

    classes = LinesField(help_text="One on each line.")

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["key"].required = self.fields["kind"].required = False
        self.fields["key"].help_text += " Left empty, it is made for you."

    def clean_classes(self) -> list[str]:
        try:
            check_names(self.cleaned_data["classes"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        return self.cleaned_data["classes"]

    def has_changed(self) -> bool:
        """A form that was removed from the page sends nothing, not even its kind."""
        return bool(set(self.changed_data) - {"kind"})

    def spec(self, taken: Sequence[str]) -> dict[str, Any]:
        """For `actions.add_question`. The key is made from the prompt, unless it is given."""
        given = {name: each for name, each in self.cleaned_data.items() if each}
        words = slugify(given.get("prompt", ""), allow_unicode=True).replace("-", " ")
        key = next(iter(wrap(words, 30)), "").replace(" ", "_")
        if not key or key in ("item", *taken):
            key = f"question_{len(taken) + 1}"
        return {"key": key} | given


MoreQuestions = forms.formset_factory(NewQuestionForm, extra=0, max_num=MOST_QUESTIONS)


def place_field(help_text: str) -> forms.IntegerField:
    return forms.IntegerField(min_value=1, max_value=10_000, help_text=help_text)


class QuestionForm(EditForm, QuestionFields):
    place = place_field("Its place among the questions.")


class SettingsForm(EditForm, forms.ModelForm):
    hidden_fields: Any = forms.MultipleChoiceField(
        label="Fields that annotators never see",
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="Models and reviewers do not get them either. You can filter and export by them.",
    )

    class Meta:
        model = Project
        fields = SETTINGS
        widgets = {"instructions": forms.Textarea({"rows": 5})}

    def __init__(self, project: Project, data: Any = None) -> None:
        known = {name.casefold() for name in project.fields}
        names = project.fields + [n for n in project.hidden_fields if n.casefold() not in known]
        hidden = [name for name in names if is_hidden(project, name)]
        super().__init__(data, initial=vars(project) | {"hidden_fields": hidden})
        self.fields["hidden_fields"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]
        if not names:
            del self.fields["hidden_fields"]

    def sections(self) -> dict[str, list[forms.BoundField]]:
        starts = {
            "name": "The project",
            "votes_per_item": "The queue",
            "gold_rate": "Gold checks",
            "budget": "Spending votes",
            "hidden_fields": "Hidden fields",
        }
        sections: dict[str, list[forms.BoundField]] = {}
        for field in self:
            if field.name in starts:
                section = sections[starts[field.name]] = []
            section.append(field)
        return sections


class NewClassesForm(forms.Form):
    names = LinesField(
        label="Add classes", help_text="One on each line.", widget=forms.Textarea({"rows": 2})
    )


class ClassForm(EditForm, forms.Form):
    name = forms.CharField(max_length=200)
    description = forms.CharField(
        max_length=2000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="Annotators see it beside the instructions.",
    )
    place = place_field("Its place in the list, which sets its key.")
