"""A run's tables, stored as blocks of Parquet and read back whole or by a range of ids."""

from datetime import datetime
from functools import lru_cache
from io import BytesIO

import polars as pl
from django.db.models import QuerySet

from annotations.database import ID, writing
from annotations.jobs import progress
from annotations.models import Block, Run

BLOCK_ROWS = 250_000
SHARE = pl.Float64

# Blocks are found by their first column. `label_id` is the run's label, and `said_id` a vote's.
SCHEMAS: dict[str, dict] = {
    "labels": {
        "item_id": ID,
        "item": pl.String,
        "label_id": ID,
        "confidence": SHARE,
        "margin": SHARE,
        "votes": pl.Int32,
        "status": pl.String,
        "majority_id": ID,  # the label with the most votes; null if there is no single one
    },
    "probabilities": {"item_id": ID},  # then a column for each class, named by its id
    "annotators": {
        "annotator_id": ID,
        "name": pl.String,
        "kind": pl.String,
        "excluded": pl.Boolean,
        "votes": pl.Int64,
        "agreement": SHARE,
        "agreement_with_others": SHARE,
        "accuracy": SHARE,
        "accuracy_low": SHARE,
        "accuracy_high": SHARE,
        "gold_votes": pl.Int64,
        "gold_score": SHARE,
        "median_seconds": pl.Float64,
        "flags": pl.List(pl.String),
    },
    "pairs": {"annotator_id": ID, "kappa": pl.List(SHARE), "shared": pl.List(pl.Int64)},
    "confusion": {"label_id": ID, "said_id": ID, "count": pl.Int64, "examples": pl.List(ID)},
    "annotator_confusion": {"annotator_id": ID, "label_id": ID, "said_id": ID, "count": pl.Int64},
    "answers": {
        "item_id": ID,
        "annotator_id": ID,
        "said_id": ID,
        "is_vote": pl.Boolean,
        "weight": pl.Float32,
    },
}


def store(run: Run, table: str, rows: pl.DataFrame, size: int | None = None) -> None:
    schema = pl.Schema(SCHEMAS[table])
    if table != "probabilities":
        rows = rows.select(schema.names()).cast(schema)
    for part in rows.iter_slices(size or BLOCK_ROWS):
        ids, packed = part.to_series().to_numpy(), BytesIO()
        part.write_parquet(packed, compression="lz4", statistics=False)
        span = {"first_id": int(ids.min()), "last_id": int(ids.max())}
        with writing():
            progress.record(run)
            Block.objects.create(run=run, table=table, rows=packed.getvalue(), **span)


def delete(run: Run) -> None:
    Block.objects.filter(run=run).delete()


def empty(table: str) -> pl.DataFrame:
    return pl.DataFrame(schema=SCHEMAS[table])


def whole(run: Run | None, table: str) -> pl.DataFrame:
    """For the tables that do not grow with the votes. Empty without a run, or once it is pruned."""
    return _kept(run.pk, run.finished_at, table) if run and not run.pruned else empty(table)


@lru_cache(maxsize=12)
def _kept(run_id: int, finished_at: datetime | None, table: str) -> pl.DataFrame:
    return _read(Block.objects.filter(run=run_id), table, pl.lit(True))


def between(run: Run | None, table: str, first: int, last: int) -> pl.DataFrame:
    """The rows whose first column is in this range of ids."""
    blocks = Block.objects.filter(run=run, first_id__lte=last, last_id__gte=first)
    return _read(blocks, table, pl.first().is_between(first, last))


def rows_of(run: Run | None, table: str, key: int) -> pl.DataFrame:
    return between(run, table, key, key)


def matching(run: Run, table: str, condition: pl.Expr) -> pl.DataFrame:
    return _read(Block.objects.filter(run=run), table, condition)


def _read(blocks: QuerySet[Block], table: str, condition: pl.Expr) -> pl.DataFrame:
    found = blocks.filter(table=table).order_by("id").values_list("rows", flat=True)
    parts = [pl.read_parquet(BytesIO(rows)).filter(condition) for rows in found.iterator(4)]
    return pl.concat(parts, rechunk=True) if parts else empty(table)
