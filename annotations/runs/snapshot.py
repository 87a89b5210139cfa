"""Everything that a run reads, taken from the database and encoded for the library."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from aggregator.votes import Votes
from annotations.models import Annotator, Item, Question
from annotations.votes import reading


@dataclass(frozen=True)
class Snapshot:
    """The first four frames list what `votes` holds, in the order of its codes."""

    items: pl.DataFrame  # item_id, item
    classes: pl.DataFrame  # label_id, label
    annotators: pl.DataFrame  # as reading.annotators: the people and classifiers not excluded
    clusterings: pl.DataFrame  # likewise
    rows: pl.DataFrame  # as reading.votes and reading.memberships, of excluded annotators too
    gold: pl.DataFrame  # item_id, label_id; `votes.gold` holds the decisions too
    votes: Votes


def take_snapshot(question: Question) -> Snapshot:
    while True:
        imports = reading.visible_imports(question.project_id)
        snapshot = read(question, imports)
        # An import that was undone meanwhile may have been read in part.
        if set(imports) <= set(reading.visible_imports(question.project_id)):
            return snapshot


def read(question: Question, imports: list[int]) -> Snapshot:
    project = question.project_id
    rows, members = reading.votes(question, imports), reading.memberships(project, imports)
    gold, decisions = reading.gold(question, imports), reading.decisions(question)
    items = reading.items(reading.visible(Item, project, imports))
    classes = reading.classes(question)
    included = reading.annotators(project, imports).filter(~pl.col("excluded")).sort("worker")
    annotators = included.filter(pl.col("kind") != Annotator.Kind.CLUSTERING.value)
    clusterings = included.filter(pl.col("kind") == Annotator.Kind.CLUSTERING.value)

    label = question.of_kind.encode(pl.col("label_id"), classes["label_id"])
    cast = encode(rows, label, item_id=items, annotator_id=annotators)
    cluster = pl.col("cluster").rank("dense").over("annotator_id").cast(pl.Int32) - 1
    grouped = encode(members, cluster, item_id=items, annotator_id=clusterings)
    known = np.full(len(items), -1, dtype=np.int32)
    for labels in (gold, decisions):
        coded = encode(labels, label, item_id=items)
        known[coded["item_id"].to_numpy()] = coded["label_id"].to_numpy()

    votes = Votes.from_codes(
        items=items["item"].to_list(),
        classes=classes["label"].to_list(),
        annotators=annotators["worker"].to_list(),
        item=cast["item_id"].to_numpy(),
        annotator=cast["annotator_id"].to_numpy(),
        label=cast["label_id"].to_numpy(),
        clusterings=clusterings["worker"].to_list(),
        cluster_item=grouped["item_id"].to_numpy(),
        clustering=grouped["annotator_id"].to_numpy(),
        cluster=grouped["cluster"].to_numpy(),
        gold=known,
    )
    rows = pl.concat([rows, members.drop("cluster")], how="diagonal")
    return Snapshot(items, classes, annotators, clusterings, rows, gold, votes)


def encode(rows: pl.DataFrame, *others: pl.Expr, **lists: pl.DataFrame) -> pl.DataFrame:
    """Replace each named id by its place in its list, and drop the rows whose id is not there."""
    codes = [
        pl.col(name).replace_strict(
            listed[name], np.arange(len(listed)), default=None, return_dtype=pl.Int32
        )
        for name, listed in lists.items()
    ]
    return rows.select(*codes, *others).drop_nulls()
