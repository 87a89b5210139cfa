"""The labels on which two runs differ."""

import polars as pl

from annotations.models import Question, Run
from annotations.runs.final import class_name, gold_labels, run_labels
from annotations.runs.results import GIVEN
from annotations.votes import reading


def changed_labels(question: Question, before: Run, after: Run) -> pl.DataFrame:
    """item_id, item, label and margin, and `before` and `margin_before`.

    Items with a known label are left out, since no run changes theirs.
    """
    old, new = (
        run_labels(question, run).filter(pl.col("status") != GIVEN).set_sorted("item_id")
        for run in (before, after)
    )
    old = old.select("item_id", before_id="label_id", margin_before="margin")
    both = new.join(old, on="item_id", maintain_order="left")
    changed = both.filter(pl.col("label_id").ne_missing(pl.col("before_id")))
    known = pl.concat([gold_labels(question), reading.decisions(question)])
    changed = changed.join(known, on="item_id", how="anti", maintain_order="left")
    classes = reading.classes(question)
    return changed.with_columns(
        label=class_name("label_id", classes), before=class_name("before_id", classes)
    )
