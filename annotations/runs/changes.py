"""The labels on which two runs differ."""

import polars as pl

from annotations import stored
from annotations.dashboard.listing import Listing
from annotations.models import Decision, Project, Run
from annotations.runs import results
from annotations.runs.final import class_name, gold_labels


def changed_labels(project: Project, before: Run, after: Run) -> Listing:
    """item_id, item, label and margin, and `before` and `margin_before`; the surest change first.

    Items with a known label are left out, since no run changes theirs.
    """
    old = results.labels(before).select("item_id", before_id="label_id", margin_before="margin")
    # Both are sorted by id, which a join makes use of.
    both = (
        results.labels(after)
        .set_sorted("item_id")
        .join(old.set_sorted("item_id"), on="item_id", maintain_order="left")
    )
    changed = both.filter(pl.col("label_id").ne_missing(pl.col("before_id")))
    known = pl.concat(
        [gold_labels(project), stored.decisions(Decision.objects.filter(project=project))]
    )
    changed = changed.join(known, on="item_id", how="anti", maintain_order="left")
    classes = stored.classes(project)
    named = changed.with_columns(
        label=class_name("label_id", classes), before=class_name("before_id", classes)
    )
    return Listing(named, ["-margin"])
