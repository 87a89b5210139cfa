"""The labels on which two runs differ."""

import polars as pl

from annotations import stored
from annotations.models import Decision, Project, Run
from annotations.runs import results
from annotations.runs.final import gold_labels, settle


def changed_labels(project: Project, before: Run, after: Run) -> pl.DataFrame:
    """item_id, item, label and margin, and `before` and `margin_before`; the surest change first.

    Items with a known label are left out, since no run changes theirs.
    """
    gold, classes = gold_labels(project), stored.classes(project)
    decisions = stored.decisions(Decision.objects.filter(project=project))
    old, new = (
        settle(results.labels(run), gold=gold, decisions=decisions, classes=classes)
        for run in (before, after)
    )
    old = old.select("item_id", before="label", margin_before="margin")
    both = new.select("item_id", "item", "label", "margin").join(old, on="item_id")
    changed = both.filter(pl.col("label").ne_missing(pl.col("before")))
    return changed.sort(-pl.col("margin"), "item_id")
