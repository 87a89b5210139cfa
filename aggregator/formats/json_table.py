"""JSON records, and typed frames, as tables of text."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import Any

import polars as pl

from aggregator.formats import columns
from aggregator.formats.grid import build_table, check_shape, table_of_grid
from aggregator.formats.json_document import JsonDocument, Located
from aggregator.formats.json_values import NUL, as_text
from aggregator.formats.problems import refusal
from aggregator.formats.records import ReadContext
from aggregator.formats.table import Table

# The members of these objects become columns under their own names.
_GROUPS = ("data", "fields", "inputs", "votes", "annotations", "labels", "answers", "ratings")
# A text with no escape that could be a NUL or half an emoji, a null, or a small whole number.
_SAFE_ESCAPE = r"\\(?:[^u\n]|u[1-9a-cefA-CEF]|u00?[1-9a-fA-F])"
_FLAT_VALUE = rf'(?:"(?:[^"\\\n]|{_SAFE_ESCAPE})*"|null|0|[1-9][0-9]{{0,14}})'


def table_of_json(document: JsonDocument, context: ReadContext) -> Table:
    if table := _flat_lines(document, context):
        return table
    first = list(islice(document, 2))
    records: Iterable[Located] = document
    if len(first) == 1 and isinstance(first[0][1], dict):
        records = ((first[0][0], row) for row in _rows_of_mapping(first[0][1], context))
    grid, lines = _grid(document.file, records, len(document.text))
    if first and isinstance(first[0][1], list):
        return table_of_grid(document.file, grid, lines, context)
    return build_table(document.file, grid.columns, grid, lines, context)


def _flat_lines(document: JsonDocument, context: ReadContext) -> Table | None:
    """JSON Lines with the same few texts in every line, as our exports are, go to polars."""
    names = list(document.head[0]) if document.head else []
    if not 1 < len(names) < 30 or not all(name.isidentifier() for name in names):
        return None
    line = r"\{" + ", ?".join(map(_flat_member, names)) + r"\}\r?"
    if not pl.Series([document.text]).str.contains(f"^(?:{line}\n)+(?:{line})?$")[0]:
        return None
    check_shape(document.file, document.text.count("\n"), len(names))
    try:
        data = io.BytesIO(document.text.encode())
        grid = pl.read_ndjson(data, schema=dict.fromkeys(names, pl.String))
    except pl.exceptions.PolarsError:
        return None
    lines = pl.int_range(1, grid.height + 1, eager=True)
    return build_table(document.file, names, grid, lines, context)


def _flat_member(name: str) -> str:
    """polars may spell a fraction in its own way, which is harmless only in a number of seconds."""
    fraction = r"[0-9]{1,9}\.[0-9]{1,20}|" if name == "seconds" else ""
    return f'"{name}": ?(?:{fraction}{_FLAT_VALUE})'


def _rows_of_mapping(whole: dict[str, Any], context: ReadContext) -> Iterable[dict[str, Any]]:
    """One object can be a table by columns, or by items, as well as a single record."""
    values = list(whole.values())
    nested = all(isinstance(value, dict | list) for value in values)
    if not columns.roles(whole):
        key = (
            "text"
            if context.kind == "items"
            else "vector"
            if context.kind == "vectors"
            else "label"
        )
        return (
            {"item": item, **(value if isinstance(value, dict) else {key: value})}
            for item, value in whole.items()
        )
    if nested and all(isinstance(value, list) for value in values):
        return (dict(zip(whole, row, strict=True)) for row in zip_longest(*values))
    if nested and len(values) > 1 and all(isinstance(value, dict) for value in values):
        rows = dict.fromkeys(chain.from_iterable(values))
        return ({name: cells.get(row) for name, cells in whole.items()} for row in rows)
    return [whole]


def _grid(file: str, records: Iterable[Located], size: int) -> tuple[pl.DataFrame, pl.Series]:
    cells: dict[str, list[str | None]] = {}
    lines: list[int] = []
    for line, record in records:
        for row in _flat_rows(record):
            for name, value in row.items():
                column = cells.get(name)
                if column is None:
                    check_shape(file, len(lines) + 1, len(cells) + 1, size)
                    column = cells[name] = []
                if len(column) < len(lines):
                    column += [None] * (len(lines) - len(column))
                column.append(value if type(value) is str else as_text(value))
            lines.append(line)
            if len(lines) % 500 == 0:
                check_shape(file, len(lines), len(cells), size)
    grid = {
        name: pl.Series(column + [None] * (len(lines) - len(column)), dtype=pl.String)
        for name, column in cells.items()
    }
    return pl.DataFrame(grid), pl.Series(lines if grid else [], dtype=pl.Int64)


def _flat_rows(record: Any) -> Iterator[dict[str, Any]]:
    """A record's row; or, if it holds a list of votes, a row for each."""
    if not isinstance(record, dict):
        yield (
            {str(n): v for n, v in enumerate(record)} if type(record) is list else {"text": record}
        )
        return
    row = {}
    votes: list[dict[str, Any]] = []
    for name, value in record.items():
        if type(value) is dict and (name in _GROUPS or columns.roles([name]) & {"item", "worker"}):
            for key, member in value.items():
                own = name in _GROUPS and key not in record and key not in row
                row[key if own else f"{name}.{key}"] = member
        elif type(value) is list and not votes and _are_votes(value):
            votes = value
        else:
            row[name] = value
    for vote in votes:
        yield row | {key: value for key, value in vote.items() if key != "id"}
    if not votes:
        yield row


def _are_votes(values: list[Any]) -> bool:
    return all(type(value) is dict for value in values) and (
        bool(values) and {"worker", "label"} <= columns.roles(values[0])
    )


def table_of_frame(file: str, frame: pl.DataFrame, context: ReadContext) -> Table:
    check_shape(file, *frame.shape)
    lines = pl.int_range(1, frame.height + 1, eager=True)
    if "\0" in "".join(frame.columns):
        raise refusal(file, None, NUL)
    grid = pl.DataFrame([_texts(column.alias(str(n))) for n, column in enumerate(frame)])
    check_no_nul(file, grid, lines)
    return build_table(file, frame.columns, grid, lines, context)


def check_no_nul(file: str, grid: pl.DataFrame, lines: pl.Series) -> None:
    for column in grid:
        nul = lines.filter(column.str.contains("\0", literal=True))
        if len(nul):
            raise refusal(file, nul[0], NUL)


def _texts(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Duration):
        return pl.Series(column.name, [as_text(cell) for cell in column.to_list()], pl.String)
    if column.dtype == pl.Binary:
        try:
            return column.cast(pl.String)
        except pl.exceptions.PolarsError:
            return column.clear(len(column)).cast(pl.String)  # such as an embedded image
    return column.cast(pl.String)
