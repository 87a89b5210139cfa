"""Each export as a series of small frames, so that memory does not grow with the project."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import polars as pl

from annotations import fields
from annotations.database import ID
from annotations.exports.dataset import dataset
from annotations.exports.selection import Frames, Selection, beside
from annotations.runs import results
from annotations.runs.final import final_for
from annotations.runs.records import annotator_rows
from annotations.votes import reading
from annotations.votes.questionnaire import class_names

LABEL_COLUMNS = ["item", "label", "confidence", "margin", "votes", "status"]
VOTE_COLUMNS = ["item", "worker", "label", "kind", "question", "time", "seconds"]
VOTE_CHUNK_ITEMS = 5000


def labels(selection: Selection, *, probabilities: bool = False) -> Frames:
    (question,) = selection.questions
    classes = reading.classes(question)
    shares = [pl.col(f"p_{n}").alias(f"p_{name}") for n, name in classes.rows() if probabilities]
    for items, on in selection.chunks(results.block_size(len(classes))):
        found = final_for(
            question, items, on, imports=selection.imports, probabilities=probabilities
        )
        yield found.select(*LABEL_COLUMNS, *shares)


def named(selection: Selection) -> pl.DataFrame:
    everyone = reading.annotators(selection.project, selection.imports)
    return fields.only(everyone, "annotator_id", selection.annotator_ids)


def votes(selection: Selection) -> Frames:
    annotators = named(selection)
    classes = pl.DataFrame(
        [
            (class_id, name, question.key, place)
            for place, question in enumerate(selection.questions)
            for class_id, name in class_names(question).items()
        ],
        {"label_id": ID, "label": pl.String, "question": pl.String, "place": pl.Int32},
        orient="row",
    )
    for items, on in selection.chunks(VOTE_CHUNK_ITEMS):
        rows = reading.timed_votes(selection.project, selection.imports, on)
        rows = rows.join(items, on="item_id").join(annotators, on="annotator_id")
        rows = rows.join(classes, on="label_id").sort("item_id", "annotator_id", "place")
        time = pl.col("cast_at").dt.to_string("%Y-%m-%dT%H:%M:%S%.3fZ")
        yield rows.with_columns(time=time).select(VOTE_COLUMNS)


def clusters(selection: Selection) -> Frames:
    clusterings = named(selection).select("annotator_id", clustering="worker")
    for items, on in selection.chunks(VOTE_CHUNK_ITEMS):
        rows = reading.memberships(selection.project, selection.imports, on)
        rows = rows.join(items, on="item_id").join(clusterings, on="annotator_id")
        yield rows.sort("item_id", "annotator_id").select("item", "clustering", "cluster")


def annotators(selection: Selection) -> Frames:
    (question,) = selection.questions
    rows = fields.only(annotator_rows(question), "annotator_id", selection.annotator_ids)
    values = fields.of_annotators(selection.project)
    own = [
        pl.Series(name, [values.get(n, {}).get(name) for n in rows["annotator_id"]], pl.String)
        for name in fields.annotator_names(values)
    ]
    rows = rows.drop("annotator_id").with_columns(pl.col("flags").list.join("; "))
    yield beside(rows, own, at=rows.width)


class Table(NamedTuple):
    title: str
    frames: Callable[[Selection], Frames]
    one_question: bool = True
    from_runs: bool = True  # so it can be out of date
    endings: tuple[str, ...] = ("csv", "jsonl")


TABLES = {
    "dataset": Table("Data set", dataset, False, endings=("csv", "jsonl", "parquet", "xlsx")),
    "export": Table("Final labels", labels),
    "probabilities": Table("Class probabilities", partial(labels, probabilities=True)),
    "votes": Table("All votes", votes, one_question=False, from_runs=False),
    "annotators": Table("Annotator report", annotators),
    "clusters": Table("Clusterings", clusters, one_question=False, from_runs=False),
}
