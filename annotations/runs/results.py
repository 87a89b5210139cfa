"""Store a run's per-item results, and read them back."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from io import BytesIO

import numpy as np
import polars as pl

from aggregator import Result, aggregate
from annotations.database import writing
from annotations.jobs import progress
from annotations.models import ResultBlock, Run
from annotations.runs.snapshot import Snapshot

BLOCK_ITEMS = 50_000
BLOCK_CELLS = 1_000_000  # so that one item's probabilities are quick to reach with many classes
COLUMNS = {
    "item_id": pl.Int64,
    "item": pl.String,
    "label_id": pl.Int64,
    "confidence": pl.Float64,
    "margin": pl.Float64,
    "votes": pl.Int32,
    "status": pl.String,
    "majority_id": pl.Int64,  # the label with the most votes; null if there is no single one
}


def block_size(classes: int) -> int:
    return min(BLOCK_ITEMS, BLOCK_CELLS // max(classes, 1))


def store(run: Run, snapshot: Snapshot, result: Result) -> None:
    labels, probabilities = as_frames(snapshot, result)
    size = block_size(probabilities.width)
    with writing():
        progress.record(run)
        ResultBlock.objects.filter(run=run).delete()  # an earlier attempt's
    for start in range(0, len(labels), size):
        block = labels.slice(start, size)
        row = ResultBlock(
            run=run,
            first_item_id=block["item_id"][0],
            last_item_id=block["item_id"][-1],
            labels=to_parquet(block),
            probabilities=to_parquet(probabilities.slice(start, size)),
        )
        with writing():
            progress.record(run)
            row.save()


def as_frames(snapshot: Snapshot, result: Result) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Where a known label steered an item, keep what its votes say.

    The known label is laid over the results when they are read, so that taking it back leaves
    no trace of it.
    """
    votes = snapshot.votes
    plain = aggregate(replace(votes, gold=np.full_like(votes.gold, -1)), method="majority")
    known = votes.gold >= 0
    class_ids = snapshot.classes["label_id"].to_numpy()

    def label_ids(codes: np.ndarray) -> pl.Series:
        return pl.Series(np.where(codes < 0, 0, class_ids[codes])).replace(0, None)

    plain_statuses = pl.Series(plain.statuses)
    labels = snapshot.items.with_columns(
        label_id=label_ids(np.where(known, plain.label_codes, result.label_codes)),
        confidence=np.where(known, plain.confidence, result.confidence),
        margin=np.where(known, plain.margins, result.margins),
        votes=votes.vote_counts,
        status=plain_statuses.zip_with(pl.Series(known), pl.Series(result.statuses)),
        majority_id=pl.when(plain_statuses == "ok").then(label_ids(plain.label_codes)),
    )
    table = np.where(known[:, None], plain.probabilities, result.probabilities)
    probabilities = pl.DataFrame(table, schema=[str(i) for i in class_ids], orient="row")
    return labels.cast(pl.Schema(COLUMNS)), probabilities


def labels(run: Run) -> pl.DataFrame:
    """All the run's items by id, with COLUMNS. Empty once the run is pruned."""
    return from_parquet([]) if run.pruned else kept_labels(run.pk, run.finished_at)


@lru_cache(maxsize=3)
def kept_labels(run_id: int, finished_at: datetime | None) -> pl.DataFrame:
    blocks = ResultBlock.objects.filter(run=run_id).order_by("first_item_id")
    return from_parquet(blocks.values_list("labels", flat=True))


def between(run: Run, first_id: int, last_id: int, *, probabilities: bool = False) -> pl.DataFrame:
    """The results for a range of item ids, and if asked a column for each class, named by id."""
    blocks = ResultBlock.objects.filter(
        run=run, first_item_id__lte=last_id, last_item_id__gte=first_id
    ).order_by("first_item_id")
    found = from_parquet(blocks.values_list("labels", flat=True))
    if probabilities and len(found):
        tables = blocks.values_list("probabilities", flat=True)
        found = found.hstack(pl.concat(pl.read_parquet(BytesIO(table)) for table in tables))
    return found.filter(pl.col("item_id").is_between(first_id, last_id))


def probabilities_of(run: Run, item_id: int) -> dict[int, float]:
    """By class id. Empty if the run did not see the item."""
    found = between(run, item_id, item_id, probabilities=True).drop(COLUMNS)
    return {int(column.name): column[0] for column in found} if len(found) else {}


def from_parquet(blocks: Iterable[bytes | memoryview]) -> pl.DataFrame:
    parts = [pl.read_parquet(BytesIO(block)) for block in blocks]
    return pl.concat(parts, rechunk=True) if parts else pl.DataFrame(schema=COLUMNS)


def to_parquet(rows: pl.DataFrame) -> bytes:
    buffer = BytesIO()
    rows.write_parquet(buffer, compression="lz4", statistics=False)
    return buffer.getvalue()
