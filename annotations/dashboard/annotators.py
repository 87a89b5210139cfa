"""Find and sort annotators by their records."""

from collections.abc import Mapping
from typing import Any

import polars as pl
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotations import fields
from annotations.listing import Listing, SortField
from annotations.models import Annotator, Project, Question
from annotations.runs import blocks
from annotations.votes.reading import visible

FLAGGED = pl.col("flags").list.len() > 0
GROUPS = {
    "flagged": ("Flagged", FLAGGED & ~pl.col("excluded")),
    "excluded": ("Excluded", pl.col("excluded")),
    "people": ("People", pl.col("kind") == Annotator.Kind.PERSON.value),
    "models": ("Models and clusterings", pl.col("kind") != Annotator.Kind.PERSON.value),
}
COLUMNS = {
    "name": "Annotator",
    "votes": "Votes",
    "accuracy": "Estimated accuracy",
    "agreement": "With consensus",
    "agreement_with_others": "With others",
    "gold_score": "On gold",
    "median_seconds": "Median time",
}


class AnnotatorQuery(fields.AnnotatorFieldQuery):
    q = serializers.CharField(required=False, allow_blank=True, max_length=2000)
    show = serializers.ChoiceField(list(GROUPS), required=False)
    sort = SortField(COLUMNS, default="")


def find_annotator(project: Project, annotator_id: int) -> Annotator:
    return get_object_or_404(visible(Annotator, project), id=annotator_id)


def record_of(question: Question, annotator_id: int) -> dict[str, Any]:
    one = find_annotator(question.project, annotator_id)
    measured = blocks.whole(question.current_run, "annotators").filter(annotator_id=one.pk)
    record = measured.row(0, named=True) if len(measured) else dict.fromkeys(measured.columns)
    now = {"annotator_id": one.pk, "name": one.name, "kind": one.kind, "excluded": one.excluded}
    own = fields.of_annotators(question.project, annotator=one).get(one.pk, {})
    return record | now | {"flags": record["flags"] or [], "fields": own}


def select(project: Project, rows: pl.DataFrame, query: Mapping[str, Any]) -> Listing:
    """Unless sorted otherwise, the flagged come first, then the busiest."""
    rows = fields.only(rows, "annotator_id", fields.annotators_matching(project, query))
    if group := query.get("show"):
        rows = rows.filter(GROUPS[group][1])
    if text := query.get("q", "").lower():
        rows = rows.filter(pl.col("name").str.to_lowercase().str.contains(text, literal=True))
    sort = [query["sort"]] if query["sort"] else ["-flagged", "-votes"]
    return Listing(rows.with_columns(flagged=FLAGGED), sort)
