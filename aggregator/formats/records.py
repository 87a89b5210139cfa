"""The records that every format yields for one file, before the common rules are applied."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from aggregator.formats.reading import ReadOptions, Report

Schema = Mapping[str, Any]

# `skip` is why a vote does not count. `fault` is why its question cannot be read, which matters
# only if that question is picked. `kind` is person (or null), classifier, or MODEL.
VOTES: Schema = {
    **dict.fromkeys(("item", "worker", "question", "label", "kind", "skip", "fault"), pl.String),
    "seconds": pl.Float64,
    "line": pl.Int64,
}
ITEMS: Schema = {"item": pl.String, "line": pl.Int64}
CONTENT: Schema = {**dict.fromkeys(("item", "field", "value"), pl.String), "line": pl.Int64}
GOLD: Schema = {**dict.fromkeys(("item", "question", "label"), pl.String), "line": pl.Int64}
CLUSTERS: Schema = {**dict.fromkeys(("item", "clustering", "cluster"), pl.String), "line": pl.Int64}

MODEL = "model"  # a model's vote inside a platform's export: left out unless asked for
SEVERAL_LABELS = "an annotation has several labels, and projects take one label per item"
SPANS = "these are text spans, not a classification"
REGIONS = "these are marked regions, not a classification"
FREE_FORM = "these are free-form answers, not a classification"


@dataclass(frozen=True)
class ReadContext:
    """One call of `read`."""

    kind: str
    options: ReadOptions
    report: Report
    several_files: bool = False
    archive: str | None = None  # the zip that holds the file being read


@dataclass
class Records:
    """Each frame may lack columns of its schema; they are then null."""

    votes: pl.DataFrame = field(default_factory=pl.DataFrame)
    items: pl.DataFrame = field(default_factory=pl.DataFrame)  # needed for those without votes
    content: pl.DataFrame = field(default_factory=pl.DataFrame)
    gold: pl.DataFrame = field(default_factory=pl.DataFrame)
    clusters: pl.DataFrame = field(default_factory=pl.DataFrame)
    vectors: pl.DataFrame = field(default_factory=pl.DataFrame)
    numbered_items: bool = False
    numbered_workers: bool = False
    shown_content: bool = False  # the format holds just the fields that annotators saw
    owner: str | None = None  # the file that the keys belong to, if not the one that was read


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[Any, ReadContext], bool]
    read: Callable[[Any, ReadContext], Records]


def conform(frame: pl.DataFrame, schema: Schema) -> pl.DataFrame:
    if not frame.width:
        return pl.DataFrame(schema=schema)
    present = frame.to_dict()
    return pl.DataFrame(
        present[name].cast(kind) if name in present else pl.Series(name, [], kind).clear(len(frame))
        for name, kind in schema.items()
    )


def stacked(frames: Iterable[pl.DataFrame], schema: Schema) -> pl.DataFrame:
    parts = [conform(frame, schema) for frame in frames]
    return pl.concat(parts) if parts else pl.DataFrame(schema=schema)
