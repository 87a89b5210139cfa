"""Everything that a run reads, taken from the database and encoded for the library."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from aggregator.votes import Votes
from annotations import stored
from annotations.models import Annotator, Decision, Gold, Item, Project, Vote


@dataclass(frozen=True)
class Snapshot:
    """The first four frames list what `votes` holds, in the order of its codes."""

    items: pl.DataFrame  # item_id, item
    classes: pl.DataFrame  # label_id, label
    annotators: pl.DataFrame  # as stored.annotators: the people and classifiers not excluded
    clusterings: pl.DataFrame  # likewise
    rows: pl.DataFrame  # as stored.votes, with those of excluded annotators
    gold: pl.DataFrame  # item_id, label_id
    decisions: pl.DataFrame  # item_id, label_id; `votes.gold` holds these too
    votes: Votes


def take_snapshot(project: Project) -> Snapshot:
    while True:
        imports = stored.visible_imports(project)
        snapshot = read(project, imports)
        # An import that was undone meanwhile may have been read in part.
        if set(imports) <= set(stored.visible_imports(project)):
            return snapshot


def read(project: Project, imports: list[int]) -> Snapshot:
    rows = stored.votes(Vote.objects.filter(project=project), imports)
    gold = stored.gold(Gold.objects.filter(project=project), imports)
    decisions = stored.decisions(Decision.objects.filter(project=project))
    items = stored.items(Item.objects.filter(project=project), imports)
    classes = stored.classes(project)
    included = stored.annotators(project).filter(~pl.col("excluded")).sort("worker")
    annotators = included.filter(pl.col("kind") != Annotator.Kind.CLUSTERING.value)
    clusterings = included.filter(pl.col("kind") == Annotator.Kind.CLUSTERING.value)

    cast = encode(rows, item_id=items, annotator_id=annotators, label_id=classes)
    cluster = pl.col("cluster").rank("dense").over("annotator_id").cast(pl.Int32) - 1
    members = rows.drop_nulls("cluster").with_columns(cluster)
    members = encode(members, "cluster", item_id=items, annotator_id=clusterings)
    known = np.full(len(items), -1, dtype=np.int32)
    for labels in (gold, decisions):
        coded = encode(labels, item_id=items, label_id=classes)
        known[coded["item_id"].to_numpy()] = coded["label_id"].to_numpy()

    votes = Votes.from_codes(
        items=items["item"].to_list(),
        classes=classes["label"].to_list(),
        annotators=annotators["worker"].to_list(),
        item=cast["item_id"].to_numpy(),
        annotator=cast["annotator_id"].to_numpy(),
        label=cast["label_id"].to_numpy(),
        clusterings=clusterings["worker"].to_list(),
        cluster_item=members["item_id"].to_numpy(),
        clustering=members["annotator_id"].to_numpy(),
        cluster=members["cluster"].to_numpy(),
        gold=known,
    )
    return Snapshot(items, classes, annotators, clusterings, rows, gold, decisions, votes)


def encode(rows: pl.DataFrame, *kept: str, **lists: pl.DataFrame) -> pl.DataFrame:
    """Replace each named id by its place in its list, and drop the rows whose id is not there."""
    codes = [
        pl.col(name).replace_strict(
            listed[name], np.arange(len(listed)), default=None, return_dtype=pl.Int32
        )
        for name, listed in lists.items()
    ]
    return rows.select(*codes, *kept).drop_nulls()
