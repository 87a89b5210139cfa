from typing import Any

from django import forms

from aggregator.methods import METHODS, Method, Parameter
from annotations.models import Question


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


class RunForm(forms.Form):
    """Holds every method's parameters; the page shows those of the method that is chosen."""

    method = forms.ChoiceField(
        choices=[(method.name, method.title) for method in METHODS.values()], required=False
    )

    def __init__(self, question: Question, data: Any = None) -> None:
        super().__init__(data, initial={"method": question.method})
        for method in METHODS.values():
            chosen = question.params if method.name == question.method else {}
            for parameter in method.parameters:
                initial = chosen.get(parameter.name, parameter.default)
                self.fields[f"{method.name}-{parameter.name}"] = field_for(parameter, initial)

    def fieldsets(self) -> list[tuple[Method, list[forms.BoundField]]]:
        return [
            (method, [self[f"{method.name}-{each.name}"] for each in method.parameters])
            for method in METHODS.values()
        ]

    def choice(self) -> dict[str, Any]:
        """The arguments for `start_runs`. A form without a method asks for every question's own."""
        if not (method := self.cleaned_data["method"]):
            return {}
        given = {
            p.name: self.cleaned_data[f"{method}-{p.name}"] for p in METHODS[method].parameters
        }
        return {"method": method, "params": {name: text for name, text in given.items() if text}}
