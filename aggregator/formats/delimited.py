"""CSV and its relatives.

polars parses text that keeps to RFC 4180. The csv module takes the rest: it is slower, but it
copes with stray quotes and knows the line of a fault.
"""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import polars as pl

from aggregator import limits
from aggregator.errors import InputError
from aggregator.exports import unescape
from aggregator.formats import columns
from aggregator.formats.grid import (
    HEAD_ROWS,
    LONG_CELL,
    build_table,
    check_shape,
    find_header,
    header_score,
    is_title,
)
from aggregator.formats.problems import refusal
from aggregator.formats.records import ReadContext
from aggregator.formats.table import Table

_HEAD_CHARACTERS = 4 * limits.MAX_CELL_CHARACTERS
_NO_SEPARATOR = "\x1f"
Row = tuple[int, list[str]]  # its first line, and its cells

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_CHARACTERS))


def read_delimited(file: str, text: str, context: ReadContext) -> Table:
    text = _with_plain_line_ends(text)
    line_count = text.count("\n") + 1
    check_shape(file, line_count, 1)
    separator, head = _separator(file, text[:_HEAD_CHARACTERS], context)
    if not head:
        raise refusal(file, None, "the file is empty")
    start = 0 if context.options.no_header else find_header([cells for _, cells in head])
    first_line, header = head[start]
    context.report.dropped["rows above the header"] += start
    headed = not context.options.no_header and (len(header) > 1 or is_title(file, header[0]))
    width = len(header) if headed else max(len(cells) for _, cells in head)
    check_shape(file, line_count, width, len(text))
    text = text.split("\n", first_line - 1)[-1]
    if separator == _NO_SEPARATOR and file.lower().endswith(".txt"):
        grid = pl.Series([text]).str.split("\n")[0].to_frame()
        lines = pl.int_range(first_line, first_line + grid.height, eager=True)
    else:
        parsed = _parse_quickly(text, separator, width, first_line)
        grid, lines = parsed or _parse_carefully(file, text, separator, width, first_line)
    grid = pl.DataFrame([unescape(cells) for cells in grid])
    if not headed:
        return build_table(file, [], grid, lines, context)
    return build_table(file, [name or "" for name in grid.row(0)], grid[1:], lines[1:], context)


def _with_plain_line_ends(text: str) -> str:
    """A file whose first line ends in a carriage return had all its line breaks rewritten."""
    end = re.search(r"\r{1,2}\n|\r|\n", text)
    if end is None or end[0] == "\n":
        return text
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n")
    return text.replace("\r", "\n") if end[0] == "\r" else text


def _separator(file: str, text: str, context: ReadContext) -> tuple[str, list[Row]]:
    """The separator that gives the likeliest header and the most regular rows, and those rows."""
    heads = {mark: _head(file, text, mark) for mark in ",\t;| "}
    fits = {mark: _fit(head, context) for mark, head in heads.items()}
    if fits[" "][0] < 3 and (not context.options.no_header or context.kind == "items"):
        del fits[" "]
    best = max(fits, key=lambda mark: (fits[mark][:2], mark != " ", fits[mark][2]))
    score, regularity, width = fits[best]
    if width < 2 or (
        context.kind == "items" and score < 2 and _are_texts(file, heads[best], regularity)
    ):
        best = _NO_SEPARATOR
    head = heads.get(best) or _head(file, text, best)
    # Nothing at all was parsed: either the file is empty, or its first row raises its fault.
    return best, head or [
        row for row in islice(_rows(file, text, ",", 1), 1) if "".join(row[1]).strip()
    ]


def _are_texts(file: str, head: list[Row], regularity: float) -> bool:
    """Whether an items file is one column of texts, in which separators are punctuation."""
    rows = [cells for _, cells in head]
    header = rows[find_header(rows)]
    if {"id", "item"} & set(map(columns.plain, header)):
        return False
    if file.lower().endswith(".txt") or (len(rows[0]) == 1 and columns.roles(rows[0])):
        return True
    named = header_score(header) or all(is_title(file, cell) for cell in header)
    return not named and (regularity < 1 or len(rows[0]) == 1)


def _head(file: str, text: str, separator: str) -> list[Row]:
    head: list[Row] = []
    filled = (row for row in _rows(file, text, separator, 1) if any(map(str.strip, row[1])))
    with suppress(InputError):
        for row in islice(filled, HEAD_ROWS):
            head.append(row)
    return head


def _fit(head: list[Row], context: ReadContext) -> tuple[int, float, int]:
    """The roles that the header names, the share of rows that suit it, and its width."""
    rows = [cells for _, cells in head]
    start = 0 if context.options.no_header else find_header(rows)
    if not rows or len(rows[start]) < 2:
        return 0, 0, 1
    width = len(rows[start])
    # Some tools leave out the last, empty cells of each row.
    regular = sum(max(2, width - 2) <= len(row) <= width for row in rows[start:]) + min(start, 3)
    return header_score(rows[start]), regular / len(rows), width


def _parse_quickly(
    text: str, separator: str, width: int, first_line: int
) -> tuple[pl.DataFrame, pl.Series] | None:
    quotes = '"' in text
    mark = f"\\x{ord(separator):02x}"
    cell = f'(?:"(?:[^"]|"")*"|[^"\\n{mark}]*)'
    standard = f"^(?:{cell}(?:{mark}|\\r?\\n))*{cell}$"
    if separator == " " or (quotes and not pl.Series([text]).str.contains(standard)[0]):
        return None
    try:
        grid = pl.read_csv(
            text.encode(),
            has_header=False,
            separator=separator,
            schema={str(number): pl.String for number in range(width)},
        )
    except pl.exceptions.PolarsError:
        return None
    lines = pl.int_range(first_line, first_line + grid.height, eager=True)
    if quotes and grid.height < text.count("\n") + (not text.endswith("\n")):
        breaks = grid.select(pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True)))
        lines += breaks.to_series().cum_sum().shift(1, fill_value=0)
    return grid, lines


def _parse_carefully(
    file: str, text: str, separator: str, width: int, first_line: int
) -> tuple[pl.DataFrame, pl.Series]:
    schema = {str(number): pl.String for number in range(width)}
    parts, lines = [], []
    rows = _rows(file, text, separator, first_line)
    while batch := list(islice(rows, 50_000)):
        for line, cells in batch:
            if any(map(str.strip, cells[width:])):
                cause = f"this row has {len(cells)} cells, but the table has {width} columns"
                raise refusal(file, line, f"{cause}. Put quotes around text with separators.")
            cells[width:] = []
            cells += [""] * (width - len(cells))
            lines.append(line)
        parts.append(pl.DataFrame([cells for _, cells in batch], schema=schema, orient="row"))
    return pl.concat(parts), pl.Series(lines, dtype=pl.Int64)


def _rows(file: str, text: str, separator: str, first_line: int) -> Iterator[Row]:
    last = ""

    def physical_lines() -> Iterator[str]:
        nonlocal last
        for match in re.finditer(r"[^\r\n]*(?:\r{0,2}\n|\r)|[^\r\n]+", text):
            last = match[0]
            yield last

    reader = csv.reader(physical_lines(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        done = reader.line_num
        try:
            yield first_line + done, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "field limit" in str(error):
                hint = ", or a quote is not closed" if reader.line_num > done + 1 else ""
                raise refusal(file, first_line + done, LONG_CELL + hint) from None
            if reader.line_num > done + 1 or last.count('"') % 2:
                cause = "a quote that opens in this row is not closed properly"
                raise refusal(file, first_line + done, cause) from None
            # Text such as `"Fresh" bread`, within one line, cannot have swallowed other rows.
            lenient = csv.reader(io.StringIO(last.replace("\r", " ")), delimiter=separator)
            yield first_line + done, next(lenient)
