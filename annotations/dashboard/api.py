from typing import Any

import polars as pl
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.statistics import Agreement, label_summary
from annotations import fields, listing
from annotations.access import QUESTION, ProjectEndpoint
from annotations.dashboard import annotators, items
from annotations.dashboard import serializers as shapes
from annotations.dashboard.confusion import named
from annotations.dashboard.explanation import explain
from annotations.models import Item, Question, Role
from annotations.runs import blocks, statistics
from annotations.runs.actions import last_started
from annotations.runs.final import final_labels
from annotations.runs.freshness import OUT_OF_DATE_HEADER, out_of_date
from annotations.runs.records import annotator_rows
from annotations.runs.snapshot import take_snapshot
from annotations.votes import reading
from annotations.votes.annotators import set_excluded
from annotations.votes.questionnaire import class_names

MOST_VOTES_ON_THE_SPOT = 250_000
FINAL_LABEL: list[Any] = [
    pl.col("item_id").alias("id"),
    "item",
    "label",
    "confidence",
    "margin",
    "status",
]


def before_any_run(question: Question, rows: pl.DataFrame) -> tuple[dict[str, Any], pl.DataFrame]:
    """What needs no consensus, unless the votes are too many to read during a request."""
    if reading.more_rows_than(question.project_id, MOST_VOTES_ON_THE_SPOT):
        return Agreement()._asdict(), rows
    snapshot = take_snapshot(question)
    figures = statistics.agreement(question, snapshot)._asdict()
    counts = snapshot.rows.group_by("annotator_id").agg(votes=pl.len().cast(pl.Int64))
    return figures, rows.with_columns(votes=pl.lit(0, pl.Int64)).update(counts, on="annotator_id")


def confusion_cells(question: Question, cells: pl.DataFrame) -> list[dict[str, Any]]:
    return named(cells, class_names(question))["label", "said", "count", "share"].to_dicts()


class ResultsEndpoint(ProjectEndpoint):
    """A header of each reply about a question says whether its results are out of date."""

    def finalize_response(self, request: Request, response: Any, *args: Any, **parts: Any) -> Any:
        if request.method == "GET" and "question" in vars(self):
            response[OUT_OF_DATE_HEADER] = str(out_of_date(self.question)).lower()
        return super().finalize_response(request, response, *args, **parts)


@extend_schema(tags=["statistics"], parameters=[QUESTION])
class AgreementFigures(ResultsEndpoint):
    @extend_schema(responses=shapes.AgreementSerializer)
    def get(self, request: Request) -> Response:
        """As of the current run. Before the first, only the agreement and the numbers of votes."""
        run, rows = self.question.current_run, annotator_rows(self.question)
        figures, rows = (run.summary.figures, rows) if run else before_any_run(self.question, rows)
        pairs = blocks.whole(run, "pairs").rename({"annotator_id": "annotators"})
        return Response(
            {
                "run": self.question.current_run_id,
                **{name: figures.get(name) for name in (*Agreement._fields, "gold")},
                "annotators": rows.rename({"annotator_id": "id"}).to_dicts(),
                "pairs": pairs.to_dict(as_series=False),
            }
        )


@extend_schema(tags=["statistics"], parameters=[QUESTION])
class Summary(ResultsEndpoint):
    @extend_schema(responses=shapes.LabelSummarySerializer)
    def get(self, request: Request) -> Response:
        """The final labels' balance and margins, and how many are expected to be wrong."""
        return Response(label_summary(final_labels(self.question))._asdict())


@extend_schema(tags=["statistics"], parameters=[QUESTION])
class Confusion(ResultsEndpoint):
    @extend_schema(responses=shapes.ConfusionCellSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The cells of the crowd's confusion matrix that have votes, the commonest first."""
        cells = blocks.whole(self.question.current_run, "confusion")
        return Response(confusion_cells(self.question, cells))


class OneAnnotator(ResultsEndpoint):
    @extend_schema(parameters=[QUESTION], responses=shapes.AnnotatorDetailSerializer)
    def get(self, request: Request, annotator_id: int) -> Response:
        record = annotators.record_of(self.question, annotator_id)
        cells = blocks.rows_of(self.question.current_run, "annotator_confusion", annotator_id)
        confusion = confusion_cells(self.question, cells)
        return Response({"id": record.pop("annotator_id"), **record, "confusion": confusion})

    @extend_schema(request=shapes.ExclusionSerializer, responses=shapes.ExclusionSerializer)
    def put(self, request: Request, annotator_id: int) -> Response:
        """Leave the annotator out of every question's runs, or count them again."""
        ids = pl.Series([annotators.find_annotator(self.project, annotator_id).pk])
        given, began = self.validated(shapes.ExclusionSerializer), timezone.now()
        changed = set_excluded(project=self.project, ids=ids, **given)
        run = last_started(self.project, began) if changed else None
        return Response({**given, "run": run and run.pk})

    @extend_schema(
        request=shapes.AnnotatorFieldsSerializer, responses=shapes.AnnotatorFieldsSerializer
    )
    def patch(self, request: Request, annotator_id: int) -> Response:
        """Set some of the annotator's hidden fields."""
        one = annotators.find_annotator(self.project, annotator_id)
        fields.set_for_annotator(one, self.validated(shapes.AnnotatorFieldsSerializer)["fields"])
        return Response({"fields": fields.of_annotators(self.project, annotator=one)[one.pk]})


class Items(ResultsEndpoint):
    pagination_class = listing.Pagination

    @extend_schema(
        parameters=[QUESTION, items.ItemQuery], responses=shapes.ItemRowSerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        """The current run's items with their final labels; by default the lowest margins first."""
        rows = items.find_items(self.question, listing.api_query(request, items.ItemQuery))
        return self.pagination_class().reply(request, rows, *FINAL_LABEL, "votes")


class OneItem(ResultsEndpoint):
    role = Role.REVIEWER

    @extend_schema(parameters=[QUESTION], responses=shapes.ItemDetailSerializer)
    def get(self, request: Request, item_id: int) -> Response:
        """Why the item has its label: every vote with its weight, and the probabilities."""
        item = get_object_or_404(reading.visible(Item, self.project), id=item_id)
        return Response(shapes.ItemDetailSerializer(explain(self.question, item)).data)
