from typing import Any

import polars as pl
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.statistics import Agreement, agreement_of, label_summary
from annotations.access import ProjectEndpoint
from annotations.dashboard import annotators, items, listing, tables
from annotations.dashboard import serializers as shapes
from annotations.dashboard.confusion import named
from annotations.dashboard.scoring import class_order
from annotations.models import Item, Project, Role, Vote
from annotations.runs.final import final_labels
from annotations.runs.snapshot import take_snapshot

MOST_VOTES_ON_THE_SPOT = 250_000
FINAL_LABEL: list[Any] = [
    pl.col("item_id").alias("id"),
    "item",
    "label",
    "confidence",
    "margin",
    "status",
]


def before_any_run(project: Project, rows: pl.DataFrame) -> tuple[dict[str, Any], pl.DataFrame]:
    """What needs no consensus, unless the votes are too many to read during a request."""
    if Vote.objects.filter(project=project).count() > MOST_VOTES_ON_THE_SPOT:
        return Agreement()._asdict(), rows
    snapshot = take_snapshot(project)
    figures = agreement_of(snapshot.votes, class_order(project, snapshot))._asdict()
    counts = snapshot.rows.group_by("annotator_id").agg(votes=pl.len().cast(pl.Int64))
    return figures, rows.with_columns(votes=pl.lit(0, pl.Int64)).update(counts, on="annotator_id")


def confusion_cells(project: Project, cells: pl.DataFrame) -> list[dict[str, Any]]:
    return named(cells, items.class_names(project))["label", "said", "count", "share"].to_dicts()


class AgreementFigures(ProjectEndpoint):
    @extend_schema(tags=["statistics"], responses=shapes.AgreementSerializer)
    def get(self, request: Request) -> Response:
        """As of the current run. Before the first, only the agreement and the numbers of votes."""
        run, rows = self.project.current_run, annotators.annotator_rows(self.project)
        figures, rows = (run.summary.figures, rows) if run else before_any_run(self.project, rows)
        pairs = tables.whole(run, "pairs").rename({"annotator_id": "annotators"})
        return Response(
            {
                "run": self.project.current_run_id,
                **{name: figures.get(name) for name in (*Agreement._fields, "gold")},
                "annotators": rows.rename({"annotator_id": "id"}).to_dicts(),
                "pairs": pairs.to_dict(as_series=False),
            }
        )


class Summary(ProjectEndpoint):
    @extend_schema(tags=["statistics"], responses=shapes.LabelSummarySerializer)
    def get(self, request: Request) -> Response:
        """The final labels' balance and margins, and how many are expected to be wrong."""
        return Response(label_summary(final_labels(self.project))._asdict())


class Confusion(ProjectEndpoint):
    @extend_schema(tags=["statistics"], responses=shapes.ConfusionCellSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The cells of the crowd's confusion matrix that have votes, the commonest first."""
        cells = tables.whole(self.project.current_run, "confusion")
        return Response(confusion_cells(self.project, cells))


class OneAnnotator(ProjectEndpoint):
    @extend_schema(responses=shapes.AnnotatorDetailSerializer)
    def get(self, request: Request, annotator_id: int) -> Response:
        record = annotators.record_of(self.project, annotator_id)
        cells = tables.rows_of(self.project.current_run, "annotator_confusion", annotator_id)
        confusion = confusion_cells(self.project, cells)
        return Response({"id": record.pop("annotator_id"), **record, "confusion": confusion})

    @extend_schema(request=shapes.ExclusionSerializer, responses=shapes.ExclusionSerializer)
    def put(self, request: Request, annotator_id: int) -> Response:
        """Leave the annotator out of runs, or count them again. No vote is deleted."""
        ids = pl.Series([annotators.record_of(self.project, annotator_id)["annotator_id"]])
        given = self.validated(shapes.ExclusionSerializer)
        run = annotators.set_excluded(project=self.project, ids=ids, **given)
        return Response({**given, "run": run and run.pk})


class Items(ProjectEndpoint):
    pagination_class = listing.Pagination

    @extend_schema(parameters=[items.ItemQuery], responses=shapes.ItemRowSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The current run's items with their final labels; by default the lowest margins first."""
        rows = items.find_items(self.project, listing.api_query(request, items.ItemQuery))
        return self.pagination_class().reply(request, rows, *FINAL_LABEL, "votes")


class OneItem(ProjectEndpoint):
    role = Role.REVIEWER

    @extend_schema(responses=shapes.ItemDetailSerializer)
    def get(self, request: Request, item_id: int) -> Response:
        """Why the item has its label: every vote with its weight, and the probabilities."""
        item = get_object_or_404(Item.objects.visible(), project=self.project, id=item_id)
        return Response(shapes.ItemDetailSerializer(items.explain(self.project, item)).data)
