import numpy as np
import polars as pl
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.statistics.agreement import agreement_of
from annotations.access import ProjectEndpoint
from annotations.runs import results
from annotations.runs.snapshot import take_snapshot


class Agreement(ProjectEndpoint):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        snapshot, run = take_snapshot(self.project), self.project.current_run
        labels = results.labels(run) if run else results.from_parquet([])
        agrees = (
            snapshot.rows.join(labels, on="item_id")
            .group_by("annotator_id")
            .agg(agreement=(pl.col("label_id") == pl.col("label_id_right")).mean())
        )
        votes = np.bincount(snapshot.votes.annotator, minlength=len(snapshot.annotators))
        table = snapshot.annotators.select("annotator_id", name="worker", votes=votes)
        rows = table.join(agrees, on="annotator_id", how="left").drop("annotator_id").to_dicts()
        return Response({**agreement_of(snapshot.votes)._asdict(), "annotators": rows})
