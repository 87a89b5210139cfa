"""The annotators' records from the current run, and excluding an annotator."""

from typing import Any

import polars as pl
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotations.dashboard import tables
from annotations.dashboard.listing import Listing, SortField
from annotations.database import among, frame, writing
from annotations.jobs.sending import enqueue_chore
from annotations.models import Annotator, Project, Run
from annotations.runs.actions import refresh_run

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


class AnnotatorQuery(serializers.Serializer):
    q = serializers.CharField(required=False, allow_blank=True, max_length=2000)
    show = serializers.ChoiceField(list(GROUPS), required=False)
    sort = SortField(COLUMNS, default="")


def annotator_rows(project: Project) -> pl.DataFrame:
    """By id. Whoever came after the run has no figures yet, and `excluded` is as of now."""
    measured = tables.whole(project.current_run, "annotators")
    everyone = Annotator.objects.visible().filter(project=project)
    newcomers = frame(
        everyone.filter(id__gt=measured["annotator_id"].last() or 0).order_by("id"),
        {"id": pl.Int64, "name": pl.String, "kind": pl.String},
    )
    excluded = frame(everyone.filter(excluded=True), {"id": pl.Int64})["id"]
    rows = pl.concat([measured, newcomers.rename({"id": "annotator_id"})], how="diagonal")
    return rows.with_columns(
        pl.col("flags").fill_null([]), excluded=pl.col("annotator_id").is_in(excluded.implode())
    )


def record_of(project: Project, annotator_id: int) -> dict[str, Any]:
    one = get_object_or_404(Annotator.objects.visible(), project=project, id=annotator_id)
    measured = tables.whole(project.current_run, "annotators").filter(annotator_id=one.pk)
    record = measured.row(0, named=True) if len(measured) else dict.fromkeys(measured.columns)
    now = {"annotator_id": one.pk, "name": one.name, "kind": one.kind, "excluded": one.excluded}
    return record | now | {"flags": record["flags"] or []}


def select(rows: pl.DataFrame, *, sort: str, q: str = "", show: str = "") -> Listing:
    """Unless sorted otherwise, the flagged come first, then the busiest."""
    if show:
        rows = rows.filter(GROUPS[show][1])
    if q:
        rows = rows.filter(pl.col("name").str.to_lowercase().str.contains(q.lower(), literal=True))
    return Listing(rows.with_columns(flagged=FLAGGED), [sort] if sort else ["-flagged", "-votes"])


def set_excluded(*, project: Project, ids: pl.Series, excluded: bool) -> Run | None:
    """Their votes stay, and runs leave them out. Returns the run that brings the labels in line."""
    others = Annotator.objects.visible().filter(project=project, excluded=not excluded)
    with writing():
        if not sum(part.update(excluded=excluded) for part in among(others, "id", ids)):
            return None
        project.mark_changed()
        enqueue_chore(project, "recount")
        return refresh_run(project)
