"""From rows of text to a table: its header is found, and its cells are tidied."""

import re
from collections import Counter
from collections.abc import Sequence

import polars as pl

from aggregator import limits
from aggregator.formats import columns
from aggregator.formats.problems import listed, refusal
from aggregator.formats.records import ReadContext
from aggregator.formats.table import Table

LONG_CELL = f"a cell is longer than the limit of {limits.MAX_CELL_CHARACTERS:,} characters"
HEAD_ROWS = 50
# Our own exports, whose keys are taken exactly as they are, outer spaces included.
SITE_VOTES = ["item", "worker", "label", "kind", "question", "time", "seconds"]
_OWN_HEADERS = (
    SITE_VOTES,
    ["item", "worker", "label", "kind"],
    ["item", "clustering", "cluster"],
    ["item", "label", "confidence", "margin", "votes", "status"],
)


def own_header(header: Sequence[str]) -> list[str]:
    """The columns of the export that this header starts with, if it is one of ours."""
    return next((names for names in _OWN_HEADERS if list(header[: len(names)]) == names), [])


def check_shape(file: str, rows: int, width: int, characters: int = limits.MAX_CELLS) -> None:
    paid_for = max(limits.CELL_ALLOWANCE, limits.MAX_CELLS_A_CHARACTER * characters)
    for size, most, what in (
        (rows, limits.MAX_ROWS, "rows"),
        (width, limits.MAX_COLUMNS, "columns"),
        (rows * width, min(paid_for, limits.MAX_CELLS), "cells"),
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
    wide_enough = [n for n, count in enumerate(filled) if count >= min(2, fullest) > 0]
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
    file: str, header: Sequence[str], body: pl.DataFrame, lines: pl.Series, context: ReadContext
) -> Table:
    """A table from its header (empty if it has none) and its rows of text."""
    given = [name.strip() for name in header] + [""] * (body.width - len(header))
    own = bool(own_header(header))
    cells: dict[str, pl.Series] = {}
    unnamed = set()
    seen: Counter[str] = Counter()
    for number, (title, series) in enumerate(zip(given, body, strict=True), 1):
        series = _tidy(file, series.alias("cells"), lines, keep_spaces=own and title != "label")
        if not title and series.null_count() == len(series):
            continue
        name = base = title or str(number)
        while name in cells:
            seen[base] += 1
            name = f"{base} ({seen[base] + 1})"
        # polars takes the names `*` and `^...$` for patterns.
        cells[name] = series.alias(f" {name}" if name.startswith(("*", "^")) else name)
        if not title:
            unnamed.add(name)
    if seen:
        context.report.notes.append(
            f"Columns that share a name were numbered: {listed(list(seen))}."
        )
    return _without_spare_rows(Table(file, cells, lines, frozenset(unnamed), own), context)


def table_of_grid(file: str, grid: pl.DataFrame, lines: pl.Series, context: ReadContext) -> Table:
    """A table from rows of text among which the header has yet to be found."""
    if context.options.no_header or grid.is_empty():
        return build_table(file, [], grid, lines, context)
    filled = grid.select(pl.any_horizontal(pl.all().is_not_null())).to_series().arg_true()
    head = [[cell or "" for cell in grid.row(number)] for number in filled.head(HEAD_ROWS)]
    if not head or (grid.width == 1 and not is_title(file, head[0][0])):
        return build_table(file, [], grid, lines, context)
    titles = find_header(head)
    context.report.dropped["rows above the header"] += titles
    start = filled[titles] + 1
    return build_table(file, head[titles], grid[start:], lines[start:], context)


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


def _without_spare_rows(table: Table, context: ReadContext) -> Table:
    """Empty rows go, and so does the header where joined files repeat it."""
    if not table.cells:
        return table
    frame = pl.DataFrame(list(table.cells.values()))
    empty = frame.select(pl.all_horizontal(pl.all().is_null())).to_series()
    context.report.dropped["empty rows"] += int(empty.sum())
    names = [name for name in table.filled if name not in table.unnamed][:8]
    if len(names) < 2 or table.own:
        return table.where(~empty)
    repeated, reordered = ~empty, ~empty
    for name in names:
        repeated &= table[name].eq_missing(name) | table[name].eq_missing("\ufeff" + name)
        reordered &= table[name].is_in(names)
    if header_score(names) > 2 and len(lines := table.lines.filter(reordered & ~repeated)):
        cause = "a second header has its columns in another order. Make each table a file."
        raise refusal(table.file, lines[0], cause)
    context.report.dropped["repeats of the header"] += int(repeated.sum())
    return table.where(~(empty | repeated))
