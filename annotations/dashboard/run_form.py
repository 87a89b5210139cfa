from typing import Any

from django import forms

from aggregator.methods import METHODS, Method, Parameter
from annotations.models import Annotator, Question
from annotations.votes.reading import visible


def field_for(parameter: Parameter, initial: Any) -> forms.Field:
    """Plain text, which the method checks as it does for the API. Empty means the default."""
    widget: forms.Widget = forms.TextInput({"placeholder": parameter.default})
    if parameter.choices:
        widget = forms.Select(choices=[(choice, choice) for choice in parameter.choices])
    return forms.CharField(
        label=parameter.name,
        help_text=parameter.help,
        initial=initial,
        required=False,
        widget=widget,
    )


def usable_methods(question: Question) -> list[Method]:
    """And the question's own, even if it has lost the clusterings that it needs."""
    annotators = visible(Annotator, question.project_id).filter(excluded=False)
    clustered = annotators.filter(kind=Annotator.Kind.CLUSTERING).exists()
    return [
        method
        for method in METHODS.values()
        if (question.kind in method.kinds and (clustered or not method.needs_clusterings))
        or method.name == question.method
    ]


class RunForm(forms.Form):
    """Holds every usable method's parameters; the page shows those of the method that is chosen."""

    def __init__(self, question: Question, data: Any = None) -> None:
        super().__init__(data, initial={"method": question.method})
        self.methods = usable_methods(question)
        titles = [(method.name, method.title) for method in self.methods]
        self.fields["method"] = forms.ChoiceField(choices=titles, required=False)
        for method in self.methods:
            chosen = question.params if method.name == question.method else {}
            for parameter in method.parameters:
                initial = chosen.get(parameter.name, parameter.default)
                self.fields[f"{method.name}-{parameter.name}"] = field_for(parameter, initial)

    def fieldsets(self) -> list[tuple[Method, list[forms.BoundField]]]:
        return [
            (method, [self[f"{method.name}-{each.name}"] for each in method.parameters])
            for method in self.methods
        ]

    def choice(self) -> dict[str, Any]:
        """The arguments for `start_runs`. A form without a method asks for every question's own."""
        if not (method := self.cleaned_data["method"]):
            return {}
        given = {
            p.name: self.cleaned_data[f"{method}-{p.name}"] for p in METHODS[method].parameters
        }
        return {"method": method, "params": {name: text for name, text in given.items() if text}}
