"""Final labels: the reviewer's decision, else the gold label, else the current run's label."""

from functools import lru_cache

import polars as pl
from django.db.models import Count, Max

from annotations import stored
from annotations.models import Decision, Gold, Project
from annotations.runs import results


def final_labels(project: Project) -> pl.DataFrame:
    """For the items of the current run, if there is one: results.COLUMNS and `label`."""
    classes = tuple(stored.classes(project).rows())
    return _kept_labels(project, (project.current_run_id, project.changed_at, classes))


@lru_cache(maxsize=2)
def _kept_labels(project: Project, version: tuple) -> pl.DataFrame:
    run = project.current_run
    return settle(
        results.labels(run) if run else results.from_parquet([]),
        gold=gold_labels(project),
        decisions=stored.decisions(Decision.objects.filter(project=project)),
        classes=stored.classes(project),
    )


def gold_labels(project: Project) -> pl.DataFrame:
    """Kept apart from the final labels: every item may have one, and a review changes none."""
    state = Gold.objects.filter(project=project).aggregate(Count("id"), Max("id"))
    imports = tuple(stored.visible_imports(project))
    return _kept_gold(project.pk, imports, (project.created_at, *state.values()))


@lru_cache(maxsize=3)
def _kept_gold(project_id: int, imports: tuple[int, ...], version: tuple) -> pl.DataFrame:
    return stored.gold(Gold.objects.filter(project=project_id), imports)


def class_name(column: str, classes: pl.DataFrame) -> pl.Expr:
    """Null for a class that has been deleted. `classes` is as `stored.classes` gives them."""
    ids, names = classes["label_id"], classes["label"]
    return pl.col(column).replace_strict(ids, names, default=None, return_dtype=pl.String)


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
    # Also an item that came after the run, or whose class has been deleted since.
    shown = pl.when(pl.col("label").is_null()).then(pl.lit("unlabelled")).otherwise("status")
    return found.with_columns(label=class_name("label_id", classes)).with_columns(status=shown)
