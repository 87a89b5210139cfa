from typing import Any

from django import forms
from rest_framework import serializers

from annotations import stored
from annotations.imports.options import ImportOptions
from annotations.models import Import

TITLES = {"item": "Item column", "worker": "Annotator column", "label": "Label column"}
FOR_VOTES = ["question", "worker", "layout", "classifier", "model_votes"]
FOR_ALL = ["item", "label", "sheet", "encoding", "missing", "no_header", "prefix", "same_items"]
ADD, DROP = "add", "drop"


class OptionsForm(forms.Form):
    """The API's options, with the file's own columns and questions to choose from."""

    def __init__(self, source: Import, data: Any = None) -> None:
        missing = next(iter(source.options.get("missing", [])), "")
        super().__init__(data, initial=source.options | {"missing": missing})
        choices = dict.fromkeys(TITLES, source.report.get("columns", []))
        choices |= {
            name: found for name, found in source.report.get("choices", {}).items() if found
        }
        choices["layout"] = ["long", "wide"]
        offered = FOR_ALL + (FOR_VOTES if source.kind == Import.Kind.VOTES else [])
        for name, option in ImportOptions().fields.items():
            if name not in offered:
                continue
            if isinstance(option, serializers.BooleanField):
                self.fields[name] = forms.BooleanField(label=option.help_text, required=False)
                continue
            field = forms.CharField(
                label=TITLES.get(name),
                help_text=option.help_text or "",
                required=False,
                strip=False,
            )
            if found := choices.get(name):
                listed = dict.fromkeys(filter(None, [*found, source.options.get(name)]))
                field.widget = forms.Select(choices=[("", "Automatic"), *((c, c) for c in listed)])
            self.fields[name] = field

    def options(self) -> dict[str, Any]:
        given = {name: value for name, value in self.cleaned_data.items() if value}
        return given | ({"missing": [given["missing"]]} if "missing" in given else {})


class ConfirmForm(forms.Form):
    """What to do with each label that the project does not know."""

    MOST_CHOICES = 20_000  # beyond that, a menu of every class for every label is too much page

    name = forms.CharField(label="Project name", max_length=200)
    aggregate = forms.BooleanField(label="Aggregate when it is done", required=False)

    def __init__(self, source: Import, data: Any = None) -> None:
        name = source.title.partition(", ")[0].rpartition(".")[0] or source.title
        super().__init__(data, initial={"name": name[:200], "aggregate": source.kind == "votes"})
        del self.fields["name" if source.project else "aggregate"]
        self.earlier = source.options.get("relabel", {})
        self.unknown = source.report.get("unknown_labels", [])
        known = stored.classes(source.project)["label"].to_list()
        self.targets = known + [label for label, _ in self.unknown]
        if len(self.targets) * len(self.unknown) > self.MOST_CHOICES:
            self.targets = known[: self.MOST_CHOICES // len(self.unknown)]
        for number, (label, count) in enumerate(self.unknown):
            others = [
                (n, f"Count as {name}") for n, name in enumerate(self.targets) if name != label
            ]
            self.fields[f"label_{number}"] = forms.ChoiceField(
                label=f"{label} ({count:,})",
                choices=[(ADD, "Add as a class"), *others, (DROP, "Leave out")],
                required=False,
            )

    def label_fields(self) -> list[forms.BoundField]:
        return [self[f"label_{number}"] for number in range(len(self.unknown))]

    def options(self) -> dict[str, Any]:
        relabel = dict(self.earlier)
        for number, (label, _) in enumerate(self.unknown):
            if (choice := self.cleaned_data[f"label_{number}"] or ADD) != ADD:
                relabel[label] = None if choice == DROP else self.targets[int(choice)]
        aggregate = self.cleaned_data.get("aggregate", True)
        return {"relabel": relabel, "add_classes": True, "aggregate": aggregate}
