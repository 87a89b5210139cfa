from typing import Any

from django import forms

from annotations.models import Project
from annotations.projects.actions import SETTINGS


class LinesField(forms.CharField):
    widget = forms.Textarea({"rows": 4})

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class NewProjectForm(forms.ModelForm):
    classes = LinesField(help_text="One on each line.")

    class Meta:
        model = Project
        fields = ["name", "question", "classes", "votes_per_item", "instructions"]
        widgets = {"instructions": forms.Textarea({"rows": 4})}


class SettingsForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = SETTINGS
        widgets = {"instructions": forms.Textarea({"rows": 5})}

    def sections(self) -> dict[str, list[forms.BoundField]]:
        starts = {
            "name": "The question",
            "votes_per_item": "The queue",
            "gold_rate": "Gold checks",
            "adaptive": "Spending votes",
        }
        sections: dict[str, list[forms.BoundField]] = {}
        for field in self:
            if field.name in starts:
                section = sections[starts[field.name]] = []
            section.append(field)
        return sections


class NewClassesForm(forms.Form):
    names = LinesField(label="Add classes", help_text="One on each line.")


class ClassForm(forms.Form):
    name = forms.CharField(max_length=200)
    description = forms.CharField(
        max_length=2000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="Annotators see it beside the instructions.",
    )
    place = forms.IntegerField(
        min_value=1, max_value=10_000, help_text="Its place in the list, which sets its key."
    )
