"""What an admin can say about a file. The page and the API validate with this one serializer."""

import re
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from rest_framework import serializers

from aggregator.formats import ReadOptions


def text(help_text: str) -> serializers.CharField:
    return serializers.CharField(required=False, max_length=2000, help_text=help_text)


def switch(help_text: str) -> serializers.BooleanField:
    return serializers.BooleanField(required=False, help_text=help_text)


class ImportOptions(serializers.Serializer):
    question = text("The one question to read, or the one that a file without names answers.")
    question_keys = serializers.JSONField(
        required=False,
        help_text="An object from a question in the file to a key in the project; null drops it.",
    )
    item = text("The column that holds each item's key.")
    worker = text("The column that holds the annotator.")
    label = text("The column that holds the label.")  # type: ignore[assignment]
    layout = serializers.ChoiceField(
        ["long", "wide"], required=False, help_text="A row for each vote, or for each item."
    )
    sheet = text("The sheet of a workbook.")
    encoding = text("Such as cp1252 or shift_jis, if accents look wrong.")
    missing = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="A mark that means no vote, such as -1.",
    )
    hidden = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="A column to keep as a hidden field, of its item or of its annotator.",
    )
    classifier = text("The model or LLM whose predictions the file holds.")
    no_header = switch("The first row is data, not a header.")
    model_votes = switch("Keep the model predictions that the export holds, as classifiers' votes.")
    prefix = switch("Put the file's name before its keys and names, to keep them apart.")
    same_items = switch("Known keys are the same items, even where their content differs.")
    add_classes = switch("Add the classes and the questions that the project does not know.")
    relabel = serializers.JSONField(
        required=False,
        help_text="An object from a label in the file to a class; null drops it. Under a "
        "question's key, such an object is for that question alone.",
    )
    aggregate = switch("Start a run when the import is done.")

    # JSONField lets a multipart form send these as text; the checks are of what is inside.
    def validate_question_keys(self, mapping: Any) -> dict[str, Any]:
        return names(mapping)

    def validate_relabel(self, mapping: Any) -> dict[str, Any]:
        given = serializers.DictField().run_validation(mapping)
        nested = {key: names(own) for key, own in given.items() if isinstance(own, dict)}
        return (
            names(dict.fromkeys(nested) | {k: given[k] for k in given if k not in nested}) | nested
        )


def names(mapping: Any) -> dict[str, Any]:
    checked = serializers.DictField(child=serializers.CharField(allow_null=True))
    key = serializers.CharField(allow_blank=True)
    return {key.run_validation(name): to for name, to in checked.run_validation(mapping).items()}


def asked_to_hide(options: Mapping[str, Any]) -> dict[str, str]:
    """The fields that the option `hidden` names, by their names in lower case."""
    names = (re.sub(r"(?i)^input[.:]", "", name.strip()) for name in options.get("hidden", ()))
    return {name.casefold(): name for name in names if name}


def read_options(options: Mapping[str, Any], hidden_before: Mapping[str, str]) -> ReadOptions:
    given = {f.name: options[f.name] for f in fields(ReadOptions) if f.name in options}
    given["missing"] = tuple(filter(None, given.get("missing", ())))
    asked = asked_to_hide(options)
    given["hidden"] = (*asked.values(), *hidden_before)
    given["hidden_before"] = {n: of for n, of in hidden_before.items() if n.casefold() not in asked}
    return ReadOptions(**given)
