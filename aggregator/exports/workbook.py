"""Frames as an Excel workbook in which text stays text."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import polars as pl

from aggregator.errors import InputError
from aggregator.exports.spooling import spooled

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
CELL_UNITS = 32_767  # of UTF-16, in which an emoji takes two
CUT_MARK = "… [cut]"
_TEXT_FORMAT = 49  # Excel's own "Text"
# What XML cannot hold, and an underscore that a reader could take for the start of its escape.
_CONTROL = "\0-\x08\x0b-\x1f\ufffe\uffff"
_TO_ESCAPE = re.compile(f"[{_CONTROL}]|_(?=x[0-9A-Fa-f]{{1,4}}[_{_CONTROL}])")


def xlsx_chunks(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    """One workbook. The header is the first frame's, so give at least one, if only an empty one.

    That frame is taken at once, so that too many columns raise InputError before any download.
    """
    rest = iter(frames)
    first = next(rest)
    if first.width > SHEET_COLUMNS:
        raise InputError(
            f"The table has {first.width:,} columns, and a workbook holds {SHEET_COLUMNS:,}. "
            "Download it as CSV, JSON Lines or Parquet."
        )
    return spooled(partial(_write, first.schema, chain([first], rest)))


def _write(
    schema: pl.Schema, frames: Iterable[pl.DataFrame], file: IO[bytes], folder: Path
) -> None:
    import xlsxwriter  # slow to load, and reading does without it

    book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
    text = book.add_format({"num_format": _TEXT_FORMAT})
    title = book.add_format({"num_format": _TEXT_FORMAT, "bold": True})
    styles = [None if kind.is_numeric() else text for kind in schema.dtypes()]
    rows = chain.from_iterable(zip(*map(_cells, frame), strict=True) for frame in frames)
    ahead = list(islice(rows, 1))
    try:
        while ahead or not book.worksheets():
            sheet = book.add_worksheet()
            # XlsxWriter's own misses `_x0041_x0042_`, and the `_x1_` that LibreOffice decodes.
            sheet._escape_control_characters = partial(_TO_ESCAPE.sub, _escape)
            sheet.freeze_panes(1, 0)
            for column, (name, style) in enumerate(zip(schema, styles, strict=True)):
                # With the column's format, what is typed into it later stays text too.
                sheet.set_column(column, column, min(max(len(name) + 2, 12), 40), style)
                sheet.write_string(0, column, _fitted(name), title)
            _fill(sheet, chain(ahead, islice(rows, SHEET_ROWS - 2)), styles)
            ahead = list(islice(rows, 1))
        book.close()
    finally:
        for sheet in book.worksheets():
            sheet.row_data_fh.close()  # an open file would keep its space on disk


def _fill(sheet: Any, rows: Iterable[tuple[Any, ...]], styles: list[Any]) -> None:
    # `write` would guess at formulas, links and numbers.
    writers = [sheet.write_string if style else sheet.write_number for style in styles]
    for number, row in enumerate(rows, 1):
        for column, cell in enumerate(row):
            if cell is not None:
                writers[column](number, column, cell, styles[column])


def _cells(column: pl.Series) -> list[Any]:
    column = column.alias("")  # polars takes `^a$` and `*` for patterns
    if column.dtype.is_numeric():
        return column.set(~column.is_finite().fill_null(True), None).to_list()
    texts = column.cast(pl.String)
    if (texts.str.len_bytes() > CELL_UNITS).any():
        return [text and _fitted(text) for text in texts]
    return texts.to_list()


def _escape(character: re.Match[str]) -> str:
    return f"_x{ord(character[0]):04X}_"


def _fitted(text: str) -> str:
    units = text.encode("utf-16-le")
    if len(units) <= 2 * CELL_UNITS:
        return text
    return units[: 2 * (CELL_UNITS - len(CUT_MARK))].decode("utf-16-le", "ignore") + CUT_MARK
