from typing import Any

from django import forms
from rest_framework import serializers

from annotations.imports.options import ImportOptions
from annotations.models import Import, LabelClass, Question
from annotations.votes.reading import classes_of, visible

TITLES = {"item": "Item column", "worker": "Annotator column", "label": "Label column"}
FOR_ALL = ["item", "label", "sheet", "encoding", "missing", "no_header", "prefix", "same_items"]
OFFERED: dict[str, list[str]] = {
    Import.Kind.VOTES: [*FOR_ALL, "question", "worker", "layout", "classifier", "model_votes"],
    Import.Kind.GOLD: [*FOR_ALL, "question"],
    Import.Kind.ITEMS: [*FOR_ALL, "question"],
    Import.Kind.ANNOTATORS: ["worker", "sheet", "encoding", "no_header"],
}
MOST_TICKS = 60
ADD, DROP = "add", "drop"


class OptionsForm(forms.Form):
    """The API's options, with the file's own columns and questions to choose from."""

    def __init__(self, source: Import, data: Any = None) -> None:
        missing = next(iter(source.options.get("missing", [])), "")
        super().__init__(data, initial=source.options | {"missing": missing})
        self.source, self.asked = source, list(visible(Question, source.project))
        choices = dict.fromkeys(TITLES, source.report.get("columns", []))
        choices |= {
            name: found for name, found in source.report.get("choices", {}).items() if found
        }
        choices["layout"] = ["long", "wide"]
        choices.setdefault("question", [q.key for q in self.asked] if len(self.asked) > 1 else [])
        for name, option in ImportOptions().fields.items():
            if name in OFFERED.get(source.kind, FOR_ALL):
                self.fields[name] = self.field_for(name, option, choices.get(name))
        if source.kind != Import.Kind.VOTES and not choices["question"]:
            self.fields.pop("question", None)
        self.add_questions()
        if source.kind in (Import.Kind.VOTES, Import.Kind.ITEMS):
            self.add_hidden()

    def field_for(self, name: str, option: serializers.Field, found: Any) -> forms.Field:
        if isinstance(option, serializers.BooleanField):
            return forms.BooleanField(label=option.help_text, required=False)
        field = forms.CharField(
            label=TITLES.get(name), help_text=option.help_text or "", required=False, strip=False
        )
        if found:
            listed = dict.fromkeys(filter(None, [*found, self.source.options.get(name)]))
            field.widget = forms.Select(choices=[("", "Automatic"), *((c, c) for c in listed)])
        return field

    def add_questions(self) -> None:
        """Where there is a choice, each of the file's questions can go to any of the project's."""
        found = self.source.report.get("questions", [])
        self.named = [each for each in found if each["name"]]
        if len(found) < 2 and not self.asked:
            self.named = []
        for number, each in enumerate(self.named):
            known = [(question.key, f"Goes to “{question.key}”") for question in self.asked]
            new = (
                []
                if each["name"] in dict(known)
                else [(each["name"][:200], "Becomes a new question")]
            )
            self.fields[f"question_{number}"] = forms.ChoiceField(
                label=f"The question “{each['name']}”",
                choices=[*new, *known, (" ", "Is left out")],
                initial=each["key"] or " ",
                required=False,
            )

    def add_hidden(self) -> None:
        report, given = self.source.report, self.source.options.get("hidden", [])
        shown = report.get("fields") or report.get("choices", {}).get("hidden", [])
        names = list(dict.fromkeys([*given, *shown, *report.get("columns", [])]))[:MOST_TICKS]
        if names:
            self.fields["hidden"] = forms.MultipleChoiceField(
                label="Keep as hidden fields",
                choices=[(name, name) for name in names],
                widget=forms.CheckboxSelectMultiple,
                required=False,
                help_text="Annotators never see these. You can filter and export by them.",
            )

    def question_fields(self) -> list[forms.BoundField]:
        return [self[f"question_{number}"] for number in range(len(self.named))]

    def other_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field not in self.question_fields()]

    def edited(self) -> bool:
        """A question that the form does not name goes where it went."""
        return any(self.data.get(n) or not n.startswith("question_") for n in self.changed_data)

    def options(self) -> dict[str, Any]:
        given = {name: value for name, value in self.cleaned_data.items() if value}
        keys = {
            each["name"]: key.strip() or None
            for number, each in enumerate(self.named)
            if (key := given.pop(f"question_{number}", ""))
        }
        if "missing" in given:
            given["missing"] = [given["missing"]]
        return given | ({"question_keys": keys} if keys else {})


class ConfirmForm(forms.Form):
    """What to do with each label that the project does not know."""

    MOST_CHOICES = 20_000  # beyond that, a menu of every class for every label is too much page

    name = forms.CharField(label="Project name", max_length=200, required=False)
    aggregate = forms.BooleanField(label="Aggregate when it is done", required=False)

    def __init__(self, source: Import, data: Any = None) -> None:
        name = source.title.partition(", ")[0].rpartition(".")[0] or source.title
        initial = {"name": name[:200], "aggregate": source.kind == "votes", "relabel": {}}
        super().__init__(data, initial=initial | source.arguments.get("draft", {}))
        del self.fields["name" if source.project else "aggregate"]
        self.previewed = "counts" in source.report
        self.earlier = source.options.get("relabel", {})
        self.questions = {each["key"]: each for each in source.report.get("questions", [])}
        self.unknown: list[tuple[str, str]] = []  # a question's key, and a label
        for each in self.questions.values():
            self.add_labels(each, classes_of(each["id"] or 0))

    def add_labels(self, question: dict[str, Any], classes: Any) -> None:
        """Classes go by id, so that one renamed meanwhile is still the one that was shown."""
        labels, start = question["unknown_labels"], len(self.unknown)
        self.unknown += [(question["key"], label) for label, _ in labels]
        known = [(f"class {each.pk}", each.name) for each in classes]
        targets = known + [(f"label {n}", label) for n, (label, _) in enumerate(labels, start)]
        if len(targets) * len(labels) > self.MOST_CHOICES:
            targets = known[: self.MOST_CHOICES // len(labels)]
        for number, (label, count) in enumerate(labels, start):
            others = [(value, f"Count as {name}") for value, name in targets if name != label]
            drafted = self.initial["relabel"].get(question["key"], {}).get(label, label)
            same = (value for value, name in targets if name == drafted != label)
            self.fields[f"label_{number}"] = forms.ChoiceField(
                initial=next(same, ADD) if drafted else DROP,
                label=f"{label} ({count:,})",
                choices=[(ADD, "Add as a class"), *others, (DROP, "Leave out")],
                required=False,
            )

    def label_fields(self) -> list[tuple[str, list[forms.BoundField]]]:
        """By question."""
        fields: dict[str, list[forms.BoundField]] = {}
        for number, (key, _) in enumerate(self.unknown):
            fields.setdefault(key, []).append(self[f"label_{number}"])
        return list(fields.items())

    def options(self) -> dict[str, Any]:
        aggregate = self.cleaned_data.get("aggregate", True)
        return {"relabel": self.relabel(self.earlier), "add_classes": True, "aggregate": aggregate}

    def draft(self) -> dict[str, Any]:
        """A preview that failed had none of these choices, and leaves the earlier ones."""
        if not self.previewed:
            return dict(self.initial)
        given = {n: self.cleaned_data[n] for n in ("name", "aggregate") if n in self.fields}
        return given | {"relabel": self.relabel({})}

    def relabel(self, earlier: dict[str, Any]) -> dict[str, Any]:
        relabel = dict(earlier)
        for number, (key, label) in enumerate(self.unknown):
            if (choice := self.cleaned_data[f"label_{number}"] or ADD) != ADD:
                own = relabel[key] if isinstance(relabel.get(key), dict) else {}
                relabel[key] = own | {label: self.target(choice)}
        return relabel

    def target(self, choice: str) -> str | None:
        sort, _, number = choice.partition(" ")
        if sort == "label":
            return self.unknown[int(number)][1]
        return LabelClass.objects.get(pk=number).name if sort == "class" else None
