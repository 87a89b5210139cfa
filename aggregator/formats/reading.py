"""What goes into `read`, and what comes out."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from aggregator.errors import InputError
from aggregator.formats.problems import printable


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class ReadOptions:
    question: str | None = None
    item: str | None = None
    worker: str | None = None
    label: str | None = None
    missing: tuple[str, ...] = ()
    layout: str | None = None  # long or wide
    no_header: bool = False
    encoding: str | None = None
    sheet: str | None = None
    model_votes: bool = False  # keep the votes of models that a platform's export holds
    classifier: str | None = None  # the file holds the predictions of the model of this name
    prefix: bool = False  # put the file's name before its item keys and annotator names
    hidden: tuple[str, ...] = ()  # the columns or content fields to keep as hidden fields
    # Those of them that only earlier files asked for, each with whose it is: item or worker.
    hidden_before: Mapping[str, str] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        for name in ("missing", "hidden"):
            given = getattr(self, name)
            texts = (given,) if isinstance(given, str | int) else given or ()
            object.__setattr__(self, name, tuple(map(str, texts)))
        if self.layout and self.layout not in ("long", "wide"):
            raise InputError("The layout is long or wide.")
        for name in ("question", "item", "worker", "label", "encoding", "sheet", "classifier"):
            text = getattr(self, name)
            if text is not None:
                object.__setattr__(self, name, str(text).strip() or None)
                if re.search("[\0\ud800-\udfff]", str(text)):
                    raise InputError(f"--{name} holds a character that text cannot hold.")


@dataclass
class Report:
    """How the files were understood, and what was dropped or merged on the way."""

    formats: list[str] = field(default_factory=list)  # one a file
    encodings: list[str] = field(default_factory=list)  # those that are not Unicode
    columns: list[str] = field(default_factory=list)  # the names in the files' headers
    roles: dict[str, str] = field(default_factory=dict)  # item, worker, label...: its column
    questions: list[str] = field(default_factory=list)  # all that could be picked
    dropped: Counter[str] = field(default_factory=Counter)
    merged: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        lines = [f"Format: {', '.join(dict.fromkeys(self.formats))}"]
        lines += [f"Encoding: read as {name}; check the accents" for name in self.encodings]
        if self.roles:
            lines.append("Columns: " + "; ".join(f"{k}: {v}" for k, v in self.roles.items()))
        lines += [f"Dropped {n:,}: {reason}" for reason, n in self.dropped.items() if n]
        lines += [f"Merged {n:,}: {reason}" for reason, n in self.merged.items() if n]
        return [printable(line) for line in dict.fromkeys(lines + self.notes)]


@dataclass(frozen=True)
class Reading:
    """Cells are text. A frame that the files do not fill is empty."""

    # item, worker, question, label, kind, seconds, file, line; one per (item, worker, question).
    # The question is null where the file has no name for it.
    votes: pl.DataFrame
    withdrawn: pl.DataFrame  # item, worker, question, label: the votes marked as rejected
    items: pl.DataFrame  # item, content (JSON), numbered, file, line; all that any frame names
    annotators: (
        pl.DataFrame
    )  # worker, kind, numbered (the name is a row number), file, fields (JSON)
    gold: pl.DataFrame  # item, question, label, file, line
    clusters: pl.DataFrame  # item, clustering, cluster
    vectors: pl.DataFrame  # item, then floats
    report: Report

    @classmethod
    def empty(cls, report: Report) -> "Reading":
        def frame(*texts: str, **others: type[pl.DataType]) -> pl.DataFrame:
            return pl.DataFrame(schema=dict.fromkeys(texts, pl.String) | others)

        origin = {"file": pl.String, "line": pl.Int64}
        vote = ("item", "worker", "question", "label")
        return cls(
            votes=frame(*vote, "kind", seconds=pl.Float64, **origin),
            withdrawn=frame(*vote),
            items=frame("item", "content", numbered=pl.Boolean, **origin),
            annotators=frame(
                "worker", "kind", numbered=pl.Boolean, file=pl.String, fields=pl.String
            ),
            gold=frame("item", "question", "label", **origin),
            clusters=frame("item", "clustering", "cluster"),
            vectors=frame("item"),
            report=report,
        )
