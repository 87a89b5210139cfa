"""Compute a run's statistics, once, on the worker."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from aggregator.result import Result
from aggregator.statistics import Agreement, Statistics, label_summary, measure
from annotations.database import writing
from annotations.jobs import progress
from annotations.models import Annotator, Question, Run, RunSummary
from annotations.runs import blocks
from annotations.runs.snapshot import Snapshot, encode
from annotations.votes import reading
from annotations.votes.questionnaire import class_names


def record_statistics(run: Run, question: Question, snapshot: Snapshot, result: Result) -> None:
    """Called on the worker before the run is shown."""
    statistics = measure(
        result,
        seconds=timings(snapshot),
        gold=gold_codes(snapshot),
        agreement=agreement(question, snapshot),
    )
    figures = {
        **statistics.agreement._asdict(),
        "gold": statistics.gold and statistics.gold._asdict(),
        "expected_wrong": label_summary(result.to_frame()).expected_wrong,
    }
    with writing():
        progress.record(run)
        RunSummary.objects.update_or_create(run=run, defaults={"figures": figures})
    everyone = reading.annotators(question.project_id)
    for name, rows in with_ids(statistics, snapshot):
        if name == "annotators":
            left_out = left_out_of(snapshot, result, everyone)
            rows = pl.concat([rows, left_out], how="diagonal_relaxed").sort("annotator_id")
        blocks.store(run, name, rows)


def agreement(question: Question, snapshot: Snapshot) -> Agreement:
    place = {class_id: place for place, class_id in enumerate(class_names(question))}
    in_order = sorted(snapshot.classes.rows(), key=lambda each: place.get(each[0], 0))
    return question.of_kind.agreement(snapshot.votes, [name for _, name in in_order])


def timings(snapshot: Snapshot) -> pl.DataFrame:
    """People's alone: a model is not careless for being quick."""
    people = snapshot.annotators.with_row_index("annotator").filter(
        kind=Annotator.Kind.PERSON.value
    )
    timed = snapshot.rows.select("annotator_id", "seconds").drop_nulls()
    return timed.join(people.select("annotator_id", "annotator"), on="annotator_id")


def gold_codes(snapshot: Snapshot) -> np.ndarray:
    """Without the reviewers' decisions: those are the hardest items, and no fair sample."""
    coded = encode(snapshot.gold, item_id=snapshot.items, label_id=snapshot.classes)
    gold = np.full(len(snapshot.items), -1, np.int32)
    gold[coded["item_id"].to_numpy()] = coded["label_id"].to_numpy()
    return gold


def with_ids(statistics: Statistics, snapshot: Snapshot) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each table, with the database's ids in place of the library's codes."""
    models = pl.concat([snapshot.annotators, snapshot.clusterings])
    model_ids, class_ids = models["annotator_id"], snapshot.classes["label_id"]
    item_ids, answers, pairs = snapshot.items["item_id"], statistics.answers, statistics.pairs

    def by_class(cells: pl.DataFrame) -> pl.DataFrame:
        return cells.with_columns(
            label_id=class_ids[cells["label"]], said_id=class_ids[cells["said"]]
        )

    yield (
        "annotators",
        statistics.annotators.hstack(models.select("annotator_id", "kind", "excluded")),
    )
    kappas = {"annotator_id": model_ids[pairs.models], "kappa": pairs.kappa, "shared": pairs.shared}
    yield "pairs", pl.DataFrame(kappas, blocks.SCHEMAS["pairs"])

    as_ids = pl.col("examples").list.eval(
        pl.element().replace_strict(np.arange(len(item_ids)), item_ids)
    )
    yield "confusion", by_class(statistics.confusion).with_columns(as_ids)
    cells = by_class(statistics.annotator_confusion)
    cells = cells.with_columns(annotator_id=model_ids[cells["model"]])
    yield "annotator_confusion", cells.sort("annotator_id")
    columns = {
        "item_id": item_ids[answers.item],
        "annotator_id": model_ids[answers.model],
        "said_id": class_ids[answers.label],
        "is_vote": answers.is_vote,
        "weight": answers.weight,
    }
    yield "answers", pl.DataFrame(columns)


def left_out_of(snapshot: Snapshot, result: Result, everyone: pl.DataFrame) -> pl.DataFrame:
    """The excluded annotators, with their votes and how far these agree with the run."""
    seen = pl.concat([snapshot.annotators, snapshot.clusterings])
    absent = everyone.filter("excluded").join(seen, on="annotator_id", how="anti")
    class_ids = snapshot.classes["label_id"].extend_constant(None, 1)  # the last one for code -1
    labels = snapshot.items.select("item_id", chosen=class_ids[result.label_codes])
    records = (
        snapshot.rows.join(absent, on="annotator_id", how="semi")
        .join(labels, on="item_id")
        .group_by("annotator_id")
        .agg(votes=pl.len(), agreement=(pl.col("label_id") == pl.col("chosen")).mean())
    )
    named = absent.select("annotator_id", "kind", "excluded", name="worker")
    return named.join(records, on="annotator_id", how="left").with_columns(
        pl.col("votes").fill_null(0)
    )
