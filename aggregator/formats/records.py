"""The records that every format yields for one file, before the common rules are applied."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import polars as pl

from aggregator.formats import columns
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
ANNOTATORS: Schema = {"worker": pl.String, "line": pl.Int64}
WORKER_FIELDS: Schema = {**dict.fromkeys(("worker", "field", "value"), pl.String), "line": pl.Int64}
GOLD: Schema = {**dict.fromkeys(("item", "question", "label"), pl.String), "line": pl.Int64}
CLUSTERS: Schema = {**dict.fromkeys(("item", "clustering", "cluster"), pl.String), "line": pl.Int64}

MODEL = "model"  # a model's vote inside a platform's export: left out unless asked for

# Reasons to skip a vote that were decided after it was cast, and so withdraw an earlier import's.
REJECTED_VOTES = "rejected votes"
REJECTED_ASSIGNMENTS = "rejected assignments"
TAINTED = "tainted judgments"
DISCARDED = "discarded responses"
REJECTIONS = (REJECTED_VOTES, REJECTED_ASSIGNMENTS, TAINTED, DISCARDED)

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
    questions: tuple[str, ...] | None = None  # the keys of the project that the files are for
    several_files: bool = False
    archive: str | None = None  # the zip that holds the file being read

    @property
    def for_project(self) -> bool:
        return self.questions is not None

    @property
    def takes_several(self) -> bool:
        """Whether the project has several questions, or is to get its questions from the files."""
        return self.questions is not None and len(self.questions) != 1

    def hidden_name(self, name: str) -> str | None:
        """A column's or a field's name as the options spell it, if they hide it."""
        if not self.options.hidden:
            return None
        name = name.strip().casefold()
        return self._hidden_names.get(name) or self._hidden_names.get(columns.bare(name))

    @cached_property
    def _hidden_names(self) -> dict[str, str]:
        names = {name.strip().casefold(): name.strip() for name in self.options.hidden}
        # An input column's field has no prefix.
        inputs = {columns.bare(k): v for k, v in names.items() if k.startswith("input")}
        return inputs | names

    def key_of(self, name: str) -> str | None:
        """The project's question that a name stands for."""
        return columns.named(self.questions or (), name)

    def gold_key_of(self, name: str) -> str | None:
        """The question whose gold labels a column holds, as `topic_gold` and `gold_topic` do."""
        marked = re.fullmatch(r"(?is)gold[_ .-](.+)|(.+)[_ .-]gold", name)
        return self.key_of(marked[1] or marked[2]) if marked and self.takes_several else None


@dataclass
class Records:
    """Each frame may lack columns of its schema; they are then null."""

    votes: pl.DataFrame = field(default_factory=pl.DataFrame)
    items: pl.DataFrame = field(default_factory=pl.DataFrame)  # needed for those without votes
    content: pl.DataFrame = field(default_factory=pl.DataFrame)
    gold: pl.DataFrame = field(default_factory=pl.DataFrame)
    clusters: pl.DataFrame = field(default_factory=pl.DataFrame)
    vectors: pl.DataFrame = field(default_factory=pl.DataFrame)
    annotators: pl.DataFrame = field(default_factory=pl.DataFrame)  # in a file that has no votes
    worker_fields: pl.DataFrame = field(default_factory=pl.DataFrame)
    withdrawn: pl.DataFrame = field(default_factory=pl.DataFrame)  # `settle` finds these
    numbered_items: bool = False
    numbered_workers: bool = False
    shown_content: bool = False  # the format holds just the fields that annotators saw
    declared_questions: bool = False  # every question is known to be a classification
    owner: str | None = None  # the file that the keys belong to, if not the one that was read

    def frames(self) -> dict[str, pl.DataFrame]:
        return {name: each for name, each in vars(self).items() if isinstance(each, pl.DataFrame)}

    def with_frames(self, frames: Mapping[str, Any]) -> "Records":
        return replace(self, **frames)


Part = tuple[str, Records]  # a file's name, and its records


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


def first_clash(frame: pl.DataFrame, *key: str) -> tuple[dict, dict] | None:
    """The first two rows that share a key."""
    repeats = frame.filter(~pl.struct(key).is_first_distinct())
    if repeats.is_empty():
        return None
    second = repeats.row(0, named=True)
    first = frame.filter(pl.col(name).eq_missing(second[name]) for name in key)
    return first.row(0, named=True), second


def stacked(frames: Iterable[pl.DataFrame], schema: Schema) -> pl.DataFrame:
    parts = [conform(frame, schema) for frame in frames]
    return pl.concat(parts) if parts else pl.DataFrame(schema=schema)
