"""Find items by their results, and explain one item's label."""

from collections.abc import Sequence
from typing import Any

import polars as pl
from django.db.models import F
from rest_framework import serializers

from aggregator.statistics.labels import NUDGE
from annotations import stored
from annotations.content import fields_of
from annotations.dashboard import tables
from annotations.dashboard.listing import Listing, SortField
from annotations.models import Decision, Flag, Gold, Item, Project, Vote
from annotations.runs import results
from annotations.runs.final import final_labels, settle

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


class ItemQuery(serializers.Serializer):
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


def find_items(project: Project, query: dict[str, Any]) -> Listing:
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
    rows = final_labels(project).with_columns(figures).filter(True, *conditions)
    if project.current_run and (query.get("said") or "annotator" in query):
        answers = tables.matching(project.current_run, "answers", _answered(project, query))
        rows = rows.join(answers, on="item_id", how="semi", maintain_order="left")
    return Listing(rows.with_columns(departs=DEPARTS), [query["sort"]])


def _answered(project: Project, query: dict[str, Any]) -> pl.Expr:
    who = (
        pl.col("annotator_id") == query["annotator"] if "annotator" in query else pl.col("is_vote")
    )
    if not query.get("said"):
        return who
    said = stored.classes(project).filter(label=query["said"])["label_id"]
    return who & pl.col("said_id").is_in(said.implode())


def class_names(project: Project) -> dict[int, str]:
    """By id, in the project's own order."""
    return dict(project.classes.values_list("id", "name"))


def with_previews(project: Project, rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Adds each item's `key`, and its first `image` and `text`, for dashboard/preview.html."""
    ids, shown = [row["item_id"] for row in rows], []
    items = Item.objects.visible().filter(project=project).only("key", "content").in_bulk(ids)
    for row in rows:
        if item := items.get(row["item_id"]):
            fields = reversed(fields_of(project.pk, item.content))
            shown.append(row | {"key": item.key} | {each["type"]: each["value"] for each in fields})
    return shown


def explain(project: Project, item: Item) -> dict[str, Any]:
    """All that is known of an item, shaped as `ItemDetailSerializer` says."""
    run, names = project.current_run, class_names(project)
    found = results.between(run, item.pk, item.pk) if run else results.from_parquet([])
    gold = stored.gold(Gold.objects.filter(item=item), stored.visible_imports(project))
    decision = (
        Decision.objects.filter(item=item).select_related("reviewer", "label", "item").first()
    )
    row = pl.DataFrame({"item_id": [item.pk]}).join(found, on="item_id", how="left")
    decisions = stored.decisions(Decision.objects.filter(item=item))
    final = settle(row, gold=gold, decisions=decisions, classes=stored.classes(project))
    shares = results.probabilities_of(run, item.pk) if run and row["label_id"][0] else {}
    votes = _votes(project, item, names)
    flags = Flag.objects.filter(item=item).order_by("raised_at")
    return {
        **final.select("label", "confidence", "margin", "status").row(0, named=True),
        "id": item.pk,
        "item": item.key,
        "content": fields_of(project.pk, item.content),
        "in_run": bool(len(found)),
        "run_label": names.get(row["label_id"][0]),
        "majority": names.get(row["majority_id"][0]),
        "gold": names.get(gold["label_id"][0]) if len(gold) else None,
        "probabilities": {
            names[each]: shares[each]
            for each in sorted(shares, key=lambda each: -shares[each])
            if each in names
        },
        "answers": votes,
        "flags": list(flags.values("comment", "raised_at", by=F("annotator__name"))),
        "decision": decision,
    }


def _votes(project: Project, item: Item, names: dict[int, str]) -> list[dict[str, Any]]:
    """The weightiest first. A vote that the run did not count has no weight."""
    counted = tables.rows_of(project.current_run, "answers", item.pk)
    in_run = {row[0]: row[1:] for row in counted.select("annotator_id", "said_id", "weight").rows()}
    standing = Vote.objects.standing().filter(item=item).order_by("annotator__name")
    who = {field: F(f"annotator__{field}") for field in ("name", "kind", "excluded")}
    votes: list[Any] = list(
        standing.values("annotator_id", "label_id", "cluster", "seconds", **who)
    )
    for vote in votes:
        said, weight = in_run.get(vote["annotator_id"], (None, None))
        label_id = vote.pop("label_id") or said
        vote |= {"label": names.get(label_id), "weight": weight if label_id == said else None}
    return sorted(votes, key=lambda vote: (vote["weight"] is None, -(vote["weight"] or 0)))
