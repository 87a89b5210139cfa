"""Each annotator's record from a question's current run."""

import polars as pl

from annotations.database import ID, frame
from annotations.models import Annotator, Question
from annotations.runs import blocks
from annotations.runs.freshness import predates_correction
from annotations.votes.reading import visible


def annotator_rows(question: Question) -> pl.DataFrame:
    """By id. Whoever came after the run has no figures yet, and `excluded` is as of now."""
    run, everyone = question.current_run, visible(Annotator, question.project_id)
    measured = blocks.whole(run, "annotators")
    if run and predates_correction(run, question):
        measured = measured.filter(
            pl.col("annotator_id").is_in(frame(everyone, {"id": ID})["id"].implode())
        )
    newcomers = frame(
        everyone.filter(id__gt=measured["annotator_id"].last() or 0).order_by("id"),
        {"id": ID, "name": pl.String, "kind": pl.String},
    )
    excluded = frame(everyone.filter(excluded=True), {"id": ID})["id"]
    rows = pl.concat([measured, newcomers.rename({"id": "annotator_id"})], how="diagonal")
    return rows.with_columns(
        pl.col("flags").fill_null([]), excluded=pl.col("annotator_id").is_in(excluded.implode())
    )
