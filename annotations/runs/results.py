"""A run's label and probabilities for each item."""

from dataclasses import replace

import numpy as np
import polars as pl

from aggregator import Result, aggregate
from annotations.models import Run
from annotations.runs import blocks
from annotations.runs.snapshot import Snapshot

BLOCK_ITEMS = 50_000
BLOCK_CELLS = 1_000_000  # so that one item's probabilities are quick to reach with many classes
# The stored status of an item whose label the run was given. It has no result of its own for it.
GIVEN = "given"


def block_size(classes: int) -> int:
    return max(1, min(BLOCK_ITEMS, BLOCK_CELLS // max(classes, 1)))


def store(run: Run, snapshot: Snapshot, result: Result) -> None:
    """An item with a known label keeps its plain vote shares, to show beside that label."""
    votes = snapshot.votes
    plain = aggregate(replace(votes, gold=np.full_like(votes.gold, -1)), method="majority")
    known = votes.gold >= 0
    class_ids = snapshot.classes["label_id"].to_numpy()

    def label_ids(codes: np.ndarray) -> pl.Series:
        return pl.Series(np.where(codes < 0, 0, class_ids[codes])).replace(0, None)

    labels = snapshot.items.with_columns(
        label_id=label_ids(np.where(known, plain.label_codes, result.label_codes)),
        confidence=np.where(known, plain.confidence, result.confidence),
        margin=np.where(known, plain.margins, result.margins),
        votes=votes.vote_counts,
        status=pl.Series(result.statuses).replace("gold", GIVEN),
        majority_id=pl.when(pl.Series(plain.statuses) == "ok").then(label_ids(plain.label_codes)),
    )
    table = np.where(known[:, None], plain.probabilities, result.probabilities)
    shares = pl.DataFrame(table, schema=[str(each) for each in class_ids], orient="row")
    size = block_size(len(class_ids))
    blocks.store(run, "labels", labels, size)
    blocks.store(run, "probabilities", labels.select("item_id").hstack(shares), size)


def probabilities_of(run: Run, item_id: int) -> dict[int, float]:
    """By class id. Empty if the run did not see the item."""
    found = blocks.rows_of(run, "probabilities", item_id).drop("item_id")
    return {int(column.name): column[0] for column in found} if len(found) else {}
