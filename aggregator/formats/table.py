"""A table of text cells with a header, whatever kind of file it came from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from aggregator.formats import columns
from aggregator.formats.problems import Ambiguous, listed, quoted
from aggregator.formats.records import CONTENT, VOTES, ReadContext, stacked


@dataclass
class Table:
    """Cells have no outer spaces, and empty ones are null. `lines` gives each row's line."""

    file: str
    cells: dict[str, pl.Series]
    lines: pl.Series
    unnamed: frozenset[str] = frozenset()  # columns that go by their number
    own: bool = False  # one of our exports, whose cells are exact
    hidden: frozenset[str] = frozenset()  # columns that are found by name, but never listed

    @cached_property
    def names(self) -> list[str]:
        return [name for name in self.cells if name not in self.hidden]

    @cached_property
    def filled(self) -> list[str]:
        return [name for name in self.names if self[name].null_count() < len(self.lines)]

    def __getitem__(self, name: str) -> pl.Series:
        return self.cells[name]

    def find(self, *wanted: str) -> str | None:
        """The first of these columns that the table has, in any letter case."""
        return next(filter(None, (self._folded.get(name.casefold()) for name in wanted)), None)

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {name.casefold(): name for name in reversed(self.cells)}

    def get(self, *wanted: str) -> pl.Series:
        """The cells of `find`'s column; all null where there is none."""
        name = self.find(*wanted)
        return self[name] if name else self.lines.clear().cast(pl.String).clear(len(self.lines))

    def prefixed(self, prefix: str) -> dict[str, str]:
        """The filled columns that start with a prefix, by the rest of their name."""
        start = prefix.casefold()
        return {n[len(prefix) :]: n for n in self.filled if n.casefold().startswith(start)}

    def chosen(self, context: ReadContext, option: str) -> str | None:
        """The column that an option names, by its header or its number."""
        wanted = getattr(context.options, option, None)
        if not wanted:
            return None
        numbers = {str(number): name for number, name in enumerate(self.cells, 1)}
        name = wanted if wanted in self.cells else self.find(wanted.strip()) or numbers.get(wanted)
        if name is None:
            raise self.ask(option, f"there is no column {quoted(wanted)}")
        return name

    def column(
        self, context: ReadContext, role: str, taken: Iterable[str | None] = ()
    ) -> str | None:
        """The column for a role: the one that the options name, else the one that fits best."""
        if name := self.chosen(context, role):
            return name
        used = {*taken, *(self.chosen(context, other) for other in ("item", "worker", "label"))}
        free = [name for name in self.names if name not in used]
        fitting = columns.candidates([n for n in self.filled if n not in used], role)
        fitting = fitting or columns.candidates(free, role)
        fitting += [f"{name} (2)" for name in fitting if f"{name} (2)" in self.filled]
        if len(fitting) > 1 and not self._interchangeable(fitting, role):
            raise self.ask(role, f"more than one column could hold the {role}", fitting)
        return min(fitting, key=lambda name: not name.lower().endswith("id"), default=None)

    def _interchangeable(self, names: list[str], role: str) -> bool:
        """Whether these columns, like an id and a name, divide the rows in the same way."""
        if role in ("label", "gold"):
            return all(self[name].equals(self[names[0]]) for name in names)
        together = pl.DataFrame([self[name] for name in names]).n_unique()
        return all(self[name].n_unique() == together for name in names)

    def ask(self, option: str, cause: str, choices: Sequence[str] = ()) -> Ambiguous:
        choices = choices or self.names
        option = "label" if option == "gold" else option
        advice = f"Pick one of {listed(choices)} with --{option}"
        return Ambiguous(f"{self.file}: {cause}. {advice}.", option, choices, self.names)

    def looks_headless(self) -> bool:
        """Whether a column's name is one of its values, as when the first row is data."""
        return any((self[name] == name).any() for name in self.names if name not in self.unnamed)

    def ask_for_header(self) -> Ambiguous:
        cause = f"the first row ({listed(self.names)}) looks like data, not like a header"
        advice = "Add a header with names such as item, text or label, or use --no-header"
        return Ambiguous(f"{self.file}: {cause}. {advice}.", "no_header", (), self.names)

    def frame(self, **cells: pl.Series | str | None) -> pl.DataFrame:
        """These series and constants side by side, with each row's line."""
        return self.lines.to_frame("line").with_columns(
            **{name: pl.lit(value) for name, value in cells.items()}
        )

    def melted(self, names: Sequence[str], role: str, **per_row: pl.Series) -> pl.DataFrame:
        """A `label` for each filled cell of these columns, with its column's name as `role`."""
        if not names:
            return pl.DataFrame(schema=VOTES)
        rows = [self[name].is_not_null().arg_true() for name in names]
        titles = pl.Series(role, names).gather(np.repeat(range(len(names)), list(map(len, rows))))
        labels = pl.concat([self[name].drop_nulls() for name in names], rechunk=True)
        votes = self.frame(**per_row)[pl.concat(rows)].with_columns(titles, label=labels)
        return votes.sort("line", maintain_order=True)

    def content(self, item: pl.Series, fields: Mapping[str, str]) -> pl.DataFrame:
        """Content records, from a mapping of field to column."""
        parts = (
            self.frame(item=item, field=field, value=self[name])
            .drop_nulls()
            .unique(["item", "value"], keep="first", maintain_order=True)
            for field, name in fields.items()
        )
        return stacked(parts, CONTENT)

    def follows(self, key: pl.Series, name: str) -> bool:
        """Whether the rows that share a key share this column's value, where they have one."""
        pairs = self.frame(key=key, value=self[name]).drop("line").drop_nulls()
        parts = (pairs.head(1000), pairs)  # the first rows settle most cases
        return pairs.is_empty() or all(p.n_unique() == p["key"].n_unique() for p in parts)

    def flag(self, *wanted: str) -> pl.Series:
        return self.get(*wanted).str.to_lowercase().is_in(["true", "t", "1"]).fill_null(False)

    def row_numbers(self) -> pl.Series:
        return pl.int_range(1, len(self.lines) + 1, eager=True).cast(pl.String)

    def with_joined_key(self, wanted: str | None) -> "Table":
        """With the column that `--item query+document` asks for."""
        parts = [self.find(part.strip()) for part in (wanted or "").split("+")]
        if not wanted or self.find(wanted) or not all(parts):
            return self
        key = pl.select(pl.concat_str((pl.lit(self.get(n or "")) for n in parts), separator=" | "))
        return replace(self, cells=self.cells | {wanted: key.to_series().alias(wanted)})

    def where(self, keep: pl.Series) -> "Table":
        if keep.all(ignore_nulls=False):
            return self
        cells = {name: series.filter(keep) for name, series in self.cells.items()}
        return replace(self, cells=cells, lines=self.lines.filter(keep))


def as_numbers(cells: pl.Series) -> pl.Series:
    """Null where a cell is no number. A comma may be the decimal mark."""
    return cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def looks_like_labels(cells: pl.Series) -> bool:
    """Few short values, or values that repeat."""
    distinct = cells.drop_nulls().unique()
    short = bool((distinct.str.len_chars() <= 20).all())
    return (short and len(distinct) <= 20) or 10 * len(distinct) <= min(cells.count(), 10_000)
