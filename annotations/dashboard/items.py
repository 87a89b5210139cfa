"""Find items by their results."""

from collections.abc import Sequence
from typing import Any

import polars as pl
from rest_framework import serializers

from aggregator.statistics.labels import NUDGE
from annotations import fields
from annotations.content import fields_of, hidden_fields
from annotations.listing import Listing, SortField
from annotations.models import Item, Project, Question
from annotations.runs import blocks
from annotations.runs.final import final_labels
from annotations.votes import reading

STATUSES = ["ok", "tie", "inferred", "unlabelled", "gold", "reviewed"]
COLUMNS = {
    "item": "Item",
    "label": "Label",
    "margin": "Margin",
    "confidence": "Confidence",
    "votes": "Votes",
    "status": "Status",
}
DEPARTS = pl.col("label_id") != pl.col("majority_id")


class ItemQuery(fields.ItemFieldQuery):
    q = serializers.CharField(
        required=False, allow_blank=True, max_length=2000, help_text="Part of the key."
    )
    label: Any = serializers.CharField(
        required=False, allow_blank=True, help_text="The final label."
    )
    status = serializers.ChoiceField(STATUSES, required=False)
    margin_from = serializers.FloatField(required=False, min_value=0, max_value=1)
    margin_below = serializers.FloatField(required=False, min_value=0, max_value=1)
    departs = serializers.BooleanField(default=False, help_text="The label is not the majority's.")
    said = serializers.CharField(
        required=False, allow_blank=True, help_text="A class that got a vote."
    )
    annotator = serializers.IntegerField(
        required=False, min_value=1, max_value=2**62, help_text="Who voted, by id."
    )
    sort = SortField(COLUMNS, default="margin")


def find_items(question: Question, query: dict[str, Any]) -> Listing:
    """The current run's items that match an `ItemQuery`, with their final labels."""
    conditions = [pl.col(name) == query[name] for name in ("label", "status") if query.get(name)]
    if text := query.get("q"):
        conditions.append(
            pl.col("item").str.to_lowercase().str.contains(text.lower(), literal=True)
        )
    if "margin_from" in query:
        conditions.append(pl.col("margin") + NUDGE >= query["margin_from"])
    if "margin_below" in query:
        conditions.append(pl.col("margin") + NUDGE < query["margin_below"])
    if query["departs"]:
        conditions.append(DEPARTS)
    # An item without a label has no margin to speak of: it is in no range, and comes last.
    figures = pl.when(pl.col("label").is_not_null()).then(pl.col("margin", "confidence"))
    rows = final_labels(question).with_columns(figures).filter(True, *conditions)
    rows = fields.only(rows, "item_id", fields.items_matching(question.project, query))
    if question.current_run and (query.get("said") or "annotator" in query):
        answers = blocks.matching(question.current_run, "answers", _answered(question, query))
        rows = rows.join(answers, on="item_id", how="semi", maintain_order="left")
    return Listing(rows.with_columns(departs=DEPARTS), [query["sort"]])


def _answered(question: Question, query: dict[str, Any]) -> pl.Expr:
    who = (
        pl.col("annotator_id") == query["annotator"] if "annotator" in query else pl.col("is_vote")
    )
    if not query.get("said"):
        return who
    said = reading.classes(question).filter(label=query["said"])["label_id"]
    return who & pl.col("said_id").is_in(said.implode())


def with_previews(project: Project, rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Adds each item's `key`, its first `image` and `text`, and its `hidden` fields."""
    ids, shown = [row["item_id"] for row in rows], []
    items = reading.visible(Item, project).only("key", "content").in_bulk(ids)
    for row in rows:
        if item := items.get(row["item_id"]):
            first = {each["type"]: each["value"] for each in fields_of(project, item.content)[::-1]}
            shown.append(
                row | first | {"key": item.key, "hidden": hidden_fields(project, item.content)}
            )
    return shown
