"""Final labels: the reviewer's decision, else the gold label, else the current run's label."""

from functools import lru_cache

import polars as pl
from django.db.models import QuerySet

from annotations.database import ID, frame
from annotations.models import Item, Question, Run
from annotations.runs import blocks
from annotations.runs.freshness import predates_correction
from annotations.runs.results import GIVEN
from annotations.votes import reading
from annotations.votes.rules import Imports


def final_labels(question: Question) -> pl.DataFrame:
    """For the items of the current run, if there is one: the `labels` table, and `label`."""
    version = question.project.questions_version, question.revision, question.current_run_id
    return _kept_labels(question, version)


@lru_cache(maxsize=6)
def _kept_labels(question: Question, version: tuple) -> pl.DataFrame:
    return settle(
        run_labels(question, question.current_run),
        gold=gold_labels(question),
        decisions=reading.decisions(question),
        classes=reading.classes(question),
    )


def run_labels(question: Question, run: Run | None) -> pl.DataFrame:
    """Without the items that have gone since."""
    labels = blocks.whole(run, "labels")
    if not (run and predates_correction(run, question)):
        return labels
    left = frame(reading.visible(Item, question.project_id), {"id": ID})["id"]
    return labels.filter(pl.col("item_id").is_in(left.implode()))


def gold_labels(question: Question) -> pl.DataFrame:
    """Kept apart from the final labels: every item may have one, and a vote changes none."""
    return _kept_gold(question, question.project.questions_version)


@lru_cache(maxsize=6)
def _kept_gold(question: Question, version: str) -> pl.DataFrame:
    """Gold labels come and go only with imports and classes, and both renew the version."""
    return reading.gold(question)


def final_for(
    question: Question,
    items: pl.DataFrame,
    on: QuerySet[Item],
    *,
    imports: Imports = None,
    probabilities: bool = False,
) -> pl.DataFrame:
    """A row for each of some items, in or out of the run. `on` selects them, or a range of them.

    With `probabilities` it has a column `p_<id>` for each class.
    """
    run, classes = question.current_run, reading.classes(question)
    span = items["item_id"].first() or 0, items["item_id"].last() or 0
    tables = [
        blocks.between(run, table, *span)  # type: ignore[arg-type]
        for table in (["labels", "probabilities"] if probabilities else ["labels"])
    ]
    if run and not Run.objects.filter(pk=run.pk, pruned=False).exists():
        # A broken download is better than one whose later items seem unlabelled.
        raise RuntimeError("newer runs replaced this one while it was being read")
    found = items.select("item_id", "item")
    for table in tables:
        table = table.drop("item", strict=False)
        found = found.join(table, on="item_id", how="left", maintain_order="left")
    gold, decisions = reading.gold(question, imports, on), reading.decisions(question, on)
    found = settle(found, gold=gold, decisions=decisions, classes=classes)
    shares = [_share(found, each) for each in classes["label_id"]] if probabilities else []
    return found.with_columns(*shares, pl.col("votes").fill_null(0))


def _share(settled: pl.DataFrame, class_id: int) -> pl.Expr:
    computed = pl.col(str(class_id)) if str(class_id) in settled else pl.lit(0.0)
    known = pl.col("status").is_in(["gold", "reviewed"])
    certain = (pl.col("label_id") == class_id).cast(pl.Float64)
    share = pl.when(known).then(certain).when(pl.col("confidence").is_not_null()).then(computed)
    return share.alias(f"p_{class_id}")


def class_name(column: str, classes: pl.DataFrame) -> pl.Expr:
    """Null for a class that has been deleted. `classes` is as `reading.classes` gives them."""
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
    # The label that the run was given has been taken back since.
    result = pl.when(pl.col("status") != GIVEN).then(pl.col("label_id", "confidence", "margin"))
    # Also an item that came after the run, or whose class has been deleted since.
    shown = pl.when(pl.col("label").is_null()).then(pl.lit("unlabelled")).otherwise("status")
    named = found.with_columns(result).with_columns(label=class_name("label_id", classes))
    return named.with_columns(status=shown)
