"""Final labels: the reviewer's decision, else the gold label, else the current run's label."""

import polars as pl

from annotations import stored
from annotations.models import Decision, Gold, Project
from annotations.runs import results


def final_labels(project: Project) -> pl.DataFrame:
    """For the items of the current run, which there must be: results.COLUMNS and `label`."""
    assert project.current_run
    return settle(
        results.labels(project.current_run),
        gold=stored.gold(Gold.objects.filter(project=project), stored.visible_imports(project)),
        decisions=stored.decisions(Decision.objects.filter(project=project)),
        classes=stored.classes(project),
    )


def settle(
    found: pl.DataFrame, *, gold: pl.DataFrame, decisions: pl.DataFrame, classes: pl.DataFrame
) -> pl.DataFrame:
    """Lay the known labels over a run's results, and name each label."""
    for status, known in (("gold", gold), ("reviewed", decisions)):
        if len(known):
            known = known.select(
                "item_id", "label_id", confidence=1.0, margin=1.0, status=pl.lit(status)
            )
            found = found.update(known, on="item_id")
    name = pl.col("label_id").replace_strict(
        classes["label_id"], classes["label"], default=None, return_dtype=pl.String
    )
    # Also an item that came after the run, or whose class has been deleted since.
    status = pl.when(pl.col("label").is_null()).then(pl.lit("unlabelled")).otherwise("status")
    return found.with_columns(label=name).with_columns(status=status)
