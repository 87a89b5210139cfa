"""A table of text cells with a header, whatever kind of file it came from."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from aggregator import limits
from aggregator.formats import columns
from aggregator.formats.problems import Ambiguous, listed, quoted, refusal
from aggregator.formats.records import CONTENT, VOTES, Job, stacked

HEAD_ROWS = 50
# Our own exports, whose keys are taken exactly as they are, outer spaces included.
_OWN_HEADERS = (
    ["item", "worker", "label", "kind"],
    ["item", "clustering", "cluster"],
    ["item", "label", "confidence", "margin", "votes", "status"],
)


@dataclass
class Table:
    """Cells have no outer spaces, and empty ones are null. `lines` gives each row's line."""

    file: str
    cells: dict[str, pl.Series]
    lines: pl.Series
    unnamed: frozenset[str] = frozenset()  # columns that go by their number
    own: bool = False  # one of our exports, whose cells are exact

    @cached_property
    def names(self) -> list[str]:
        return list(self.cells)

    @cached_property
    def filled(self) -> list[str]:
        return [name for name, cells in self.cells.items() if cells.null_count() < len(cells)]

    def __getitem__(self, name: str) -> pl.Series:
        return self.cells[name]

    def find(self, *wanted: str) -> str | None:
        """The first of these columns that the table has, in any letter case."""
        return next(filter(None, (self._folded.get(name.casefold()) for name in wanted)), None)

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {name.casefold(): name for name in reversed(self.names)}

    def get(self, *wanted: str) -> pl.Series:
        """The cells of `find`'s column; all null where there is none."""
        name = self.find(*wanted)
        return self[name] if name else self.lines.cast(pl.String).clear(len(self.lines))

    def prefixed(self, prefix: str) -> dict[str, str]:
        """The filled columns that start with a prefix, by the rest of their name."""
        start = prefix.casefold()
        return {n[len(prefix) :]: n for n in self.filled if n.casefold().startswith(start)}

    def chosen(self, job: Job, option: str) -> str | None:
        """The column that an option names, by its header or its number."""
        wanted = getattr(job.options, option, None)
        if not wanted:
            return None
        numbers = {str(number): name for number, name in enumerate(self.names, 1)}
        name = wanted if wanted in self.cells else self.find(wanted.strip()) or numbers.get(wanted)
        if name is None:
            raise self.ask(option, f"there is no column {quoted(wanted)}")
        return name

    def column(self, job: Job, role: str, taken: Iterable[str | None] = ()) -> str | None:
        """The column for a role: the one that the options name, else the one that fits best."""
        if name := self.chosen(job, role):
            return name
        used = {*taken, *(self.chosen(job, other) for other in ("item", "worker", "label"))}
        free = [name for name in self.names if name not in used]
        fitting = columns.candidates([n for n in self.filled if n not in used], role)
        fitting = fitting or columns.candidates(free, role)
        fitting += [f"{name} (2)" for name in fitting if f"{name} (2)" in self.filled]
        if len(fitting) > 1 and not self._interchangeable(fitting, role):
            raise self.ask(role, f"more than one column could hold the {role}", fitting)
        return fitting[0] if fitting else None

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
        advice = "Add a header, or use --no-header"
        return Ambiguous(f"{self.file}: {cause}. {advice}.", "no_header", (), self.names)

    def frame(self, **cells: pl.Series | str | None) -> pl.DataFrame:
        """These series and constants side by side, with each row's line."""
        return self.lines.to_frame("line").with_columns(
            **{name: pl.lit(value) for name, value in cells.items()}
        )

    def melted(self, names: Sequence[str], role: str, **per_row: pl.Series) -> pl.DataFrame:
        """A `label` for each filled cell of these columns, with its column's name as `role`."""
        rows = self.frame(**per_row)
        parts = [
            rows.filter(self[name].is_not_null()).with_columns(
                pl.lit(name).alias(role), label=self[name].drop_nulls()
            )
            for name in names
        ]
        return stacked(parts, VOTES).sort("line", maintain_order=True)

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
        return pairs.is_empty() or pairs.n_unique() == pairs["key"].n_unique()

    def flag(self, *wanted: str) -> pl.Series:
        return self.get(*wanted).str.to_lowercase().is_in(["true", "t", "1"]).fill_null(False)

    def row_numbers(self) -> pl.Series:
        return pl.int_range(1, len(self.lines) + 1, eager=True).cast(pl.String)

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


def check_shape(file: str, rows: int, width: int) -> None:
    for size, most, what in (
        (rows, limits.MAX_ROWS, "rows"),
        (width, limits.MAX_COLUMNS, "columns"),
        (rows * width, limits.MAX_CELLS, "cells"),
    ):
        if size > most:
            raise refusal(file, None, f"the table has {size:,} {what}; the limit is {most:,}")


def header_score(row: Sequence[str]) -> int:
    """How many roles a row names. `Task:` with its colon belongs to a title."""
    return len(columns.roles(c for c in row if len(c) < 40 and not c.rstrip().endswith(":")))


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """Which of a file's first rows is the header. Titles and notes may stand above it."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    fullest = max(filled, default=0)
    wide_enough = [n for n, count in enumerate(filled) if count >= min(2, fullest)]
    if not wide_enough:
        return 0
    full = next(n for n in wide_enough if 2 * filled[n] > fullest or header_score(rows[n]) > 1)
    # A note such as `Exported,2026-03-02` can be nearly as wide as a small table.
    best = max(wide_enough[:8], key=lambda n: header_score(rows[n]))
    score = header_score(rows[best])
    if best > full and score > header_score(rows[full]):
        return best if score > 1 or filled[best] > filled[full] else full
    return full


def build_table(
    file: str, header: Sequence[str], body: pl.DataFrame, lines: pl.Series, job: Job
) -> Table:
    """A table from its header (empty if it has none) and its rows of text."""
    given = [name.strip() for name in header] + [""] * (body.width - len(header))
    own = any(given[: len(names)] == names for names in _OWN_HEADERS)
    cells: dict[str, pl.Series] = {}
    unnamed = set()
    seen: Counter[str] = Counter()
    for number, (title, series) in enumerate(zip(given, body, strict=True), 1):
        series = _tidy(file, series, lines, keep_spaces=own and title != "label")
        if not title and series.null_count() == len(series):
            continue
        name = base = title or str(number)
        while name in cells:
            seen[base] += 1
            name = f"{base} ({seen[base] + 1})"
        cells[name] = series.alias(name)
        if not title:
            unnamed.add(name)
    if seen:
        job.report.notes.append(f"Columns that share a name were numbered: {listed(list(seen))}.")
    return _without_spare_rows(Table(file, cells, lines, frozenset(unnamed), own), job)


def table_of_grid(file: str, grid: pl.DataFrame, lines: pl.Series, job: Job) -> Table:
    """A table from rows of text among which the header has yet to be found."""
    if job.options.no_header or grid.is_empty():
        return build_table(file, [], grid, lines, job)
    filled = grid.select(pl.any_horizontal(pl.all().is_not_null())).to_series().arg_true()
    head = [[cell or "" for cell in grid.row(number)] for number in filled.head(HEAD_ROWS)]
    if not head or (grid.width == 1 and not is_title(file, head[0][0])):
        return build_table(file, [], grid, lines, job)
    titles = find_header(head)
    job.report.dropped["rows above the header"] += titles
    start = filled[titles] + 1
    return build_table(file, head[titles], grid[start:], lines[start:], job)


def is_title(file: str, cell: str) -> bool:
    """Whether the first cell of a single column names it, or is already one of its texts."""
    if columns.roles([cell]):
        return True
    return not file.lower().endswith(".txt") and bool(re.fullmatch(r"\w+( \w+)?", cell.strip()))


def _tidy(file: str, series: pl.Series, lines: pl.Series, *, keep_spaces: bool) -> pl.Series:
    if (series.str.len_bytes() > limits.MAX_CELL_CHARACTERS).any():
        long = lines.filter(series.str.len_chars() > limits.MAX_CELL_CHARACTERS)
        if len(long):
            raise refusal(file, long[0], LONG_CELL)
    stripped = series.str.strip_chars()
    blank = stripped == ""
    kept = series if keep_spaces else stripped
    return kept.set(blank.fill_null(False), None) if blank.any() else kept


LONG_CELL = f"a cell is longer than the limit of {limits.MAX_CELL_CHARACTERS:,} characters"


def _without_spare_rows(table: Table, job: Job) -> Table:
    """Empty rows go, and so does the header where joined files repeat it."""
    if not table.cells:
        return table
    frame = pl.DataFrame(list(table.cells.values()))
    empty = frame.select(pl.all_horizontal(pl.all().is_null())).to_series()
    job.report.dropped["empty rows"] += int(empty.sum())
    names = [name for name in table.filled if name not in table.unnamed][:8]
    if len(names) < 2 or table.own:
        return table.where(~empty)
    repeated = ~empty
    for name in names:
        repeated &= table[name].eq_missing(name) | table[name].eq_missing("\ufeff" + name)
    job.report.dropped["repeats of the header"] += int(repeated.sum())
    return table.where(~(empty | repeated))
