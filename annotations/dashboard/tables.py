"""A run's tables of statistics, stored as blocks of Parquet and read back by a range of ids."""

from datetime import datetime
from functools import lru_cache
from io import BytesIO

import polars as pl
from django.db.models import QuerySet

from annotations.database import writing
from annotations.jobs import progress
from annotations.models import Run, StatisticsBlock
from annotations.runs.results import to_parquet
from annotations.stored import ID

BLOCK_ROWS = 250_000
SHARE = pl.Float64

# Blocks are found by their first column. `label_id` is the run's label, and `said_id` a vote's.
SCHEMAS: dict[str, dict] = {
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


def store(run: Run, table: str, rows: pl.DataFrame) -> None:
    schema = pl.Schema(SCHEMAS[table])
    for block in rows.select(schema.names()).cast(schema).iter_slices(BLOCK_ROWS):
        ids = block.to_series().to_numpy()
        row = StatisticsBlock(
            run=run,
            table=table,
            first_id=int(ids.min()),
            last_id=int(ids.max()),
            rows=to_parquet(block),
        )
        with writing():
            progress.record(run)
            row.save()


def whole(run: Run | None, table: str) -> pl.DataFrame:
    """For the tables that do not grow with the votes. Empty without a run."""
    return _kept(run.pk, run.finished_at, table) if run else pl.DataFrame(schema=SCHEMAS[table])


@lru_cache(maxsize=8)
def _kept(run_id: int, finished_at: datetime | None, table: str) -> pl.DataFrame:
    return _read(StatisticsBlock.objects.filter(run=run_id), table, pl.lit(True))


def rows_of(run: Run | None, table: str, key: int) -> pl.DataFrame:
    """The rows whose first column holds this id."""
    blocks = StatisticsBlock.objects.filter(run=run, first_id__lte=key, last_id__gte=key)
    return _read(blocks, table, pl.col(next(iter(SCHEMAS[table]))) == key)


def matching(run: Run, table: str, condition: pl.Expr) -> pl.DataFrame:
    return _read(StatisticsBlock.objects.filter(run=run), table, condition)


def _read(blocks: QuerySet[StatisticsBlock], table: str, condition: pl.Expr) -> pl.DataFrame:
    found = blocks.filter(table=table).order_by("id").values_list("rows", flat=True)
    parts = [pl.read_parquet(BytesIO(rows)).filter(condition) for rows in found.iterator(4)]
    return pl.concat([pl.DataFrame(schema=SCHEMAS[table]), *parts], rechunk=True)
