"""Excel workbooks. A row's number is its line."""

import re

import polars as pl

from aggregator.errors import InputError
from aggregator.exports import unescape
from aggregator.formats import columns
from aggregator.formats.archives import TYPED_SLACK, Archive, check_unpacked
from aggregator.formats.grid import check_shape, table_of_grid
from aggregator.formats.json_table import check_no_nul
from aggregator.formats.problems import Ambiguous, listed, quoted, reading_as, refusal
from aggregator.formats.records import ReadContext
from aggregator.formats.table import Table

_NOT_DATA = ("readme", "notes", "instructions", "guidelines", "about", "info", "legend", "summary")
_BYTES_A_CELL = 32
_ADDRESS = r"""\sr\s*=\s*["']([A-Za-z]*[0-9]+)"""


def read_workbook(archive: Archive, context: ReadContext) -> Table:
    import fastexcel

    file = archive.source.name
    _check_extent(archive)
    with reading_as(file, "an Excel workbook"):
        book = fastexcel.read_excel(archive.source.data)
        names = [name for name in book.sheet_names if _is_wanted(name, context)]
        if not names:
            raise _ask(
                file, f"there is no sheet {quoted(context.options.sheet or '')}", book.sheet_names
            )
        grids = {}
        for name in names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.height and (sheet.visible == "visible" or context.options.sheet):
                grids[name] = sheet.to_polars()
    if not grids:
        raise refusal(file, None, "the workbook is empty")
    grid = grids[_likeliest(file, grids, context)]
    lines = pl.int_range(1, grid.height + 1, eager=True)
    check_no_nul(file, grid, lines)
    return table_of_grid(file, pl.DataFrame([unescape(cells) for cells in grid]), lines, context)


def _is_wanted(name: str, context: ReadContext) -> bool:
    return not context.options.sheet or name.casefold() == context.options.sheet.casefold()


def _likeliest(file: str, grids: dict[str, pl.DataFrame], context: ReadContext) -> str:
    """The only sheet with a table. Sheets of instructions have a single column."""
    tables = [name for name, grid in grids.items() if grid.width > 1] or list(grids)
    if len(tables) > 1:
        tables = [n for n in tables if columns.plain(n) not in _NOT_DATA] or tables
    if len(tables) > 1:
        raise _ask(file, "the workbook has several sheets", tables)
    if len(grids) > 1:
        context.report.notes.append(
            f"Of the sheets {listed(list(grids))}, {quoted(tables[0])} was read."
        )
    return tables[0]


def _ask(file: str, cause: str, sheets: list[str]) -> InputError:
    return Ambiguous(
        f"{file}: {cause}. Pick one of {listed(sheets)} with --sheet.", "sheet", sheets
    )


def _check_extent(archive: Archive) -> None:
    """The parser fills each sheet's whole rectangle, and copies a shared text into every cell
    that uses it. So a small file could ask for more memory than there is."""
    parts = {entry.filename: archive.read(entry) for entry in archive.entries}
    shared = next((xml for name, xml in parts.items() if "sharedstrings" in name.lower()), b"")
    lengths = pl.Series([len(text) for text in re.split(rb"<(?:\w+:)?si[\s>/]", shared)[1:]])
    claimed = re.search(rb"""uniqueCount\s*=\s*["']\+?0*([0-9]{1,18})""", shared)
    size = int(claimed[1]) * _BYTES_A_CELL if claimed else 0
    for xml in parts.values():
        if b"sheetData" in xml:
            cells = pl.Series([xml.decode(errors="replace")])
            rows, width = _extent(cells)
            check_shape(archive.source.name, rows, width)
            size += rows * width * _BYTES_A_CELL + _shared_size(cells, lengths)
    check_unpacked(archive.source, size, TYPED_SLACK)


def _extent(sheet: pl.Series) -> tuple[int, int]:
    """The last row and column with a value. Cells that only have a style close at once."""
    addresses = _matches(sheet, r"<(?:\w+:)?c(?:\s[^>]*[^/>]|\s)?>").str.extract(_ADDRESS)
    rows = _last_row(addresses)
    letters = addresses.str.extract(r"([A-Za-z]+)").drop_nulls().str.to_uppercase().unique()
    widths = (sum((ord(c) - 64) * 26**n for n, c in enumerate(name[:8][::-1])) for name in letters)
    width = max(widths, default=0)
    if addresses.has_nulls():  # a cell without an address follows the one before it
        tags = _matches(sheet, r"<(?:\w+:)?(?:row|c)[\s/>][^<]*")
        starts = tags.str.contains(r"^<(?:\w+:)?row")
        rows = max(rows, _last_row(tags.str.extract(_ADDRESS))) + int(starts.sum())
        width += max(starts.cum_sum().unique_counts())
    return rows, width


def _matches(sheet: pl.Series, pattern: str) -> pl.Series:
    return sheet.str.extract_all(pattern)[0]


def _last_row(addresses: pl.Series) -> int:
    numbers = addresses.str.extract(r"([0-9]+)").cast(pl.Float64).drop_nulls().clip(0, 1e15)
    return int(numbers.to_numpy().max(initial=0))


def _shared_size(sheet: pl.Series, lengths: pl.Series) -> int:
    if lengths.is_empty() or not (lengths > 200).any():
        return 0
    uses = _matches(sheet, r"""t\s*=\s*["']s["'][^>]*>\s*<[^>]*>\s*[0-9]+""")
    numbers = uses.str.extract(r"([0-9]+)$").cast(pl.Int64, strict=False).drop_nulls()
    return int(lengths.gather(numbers.filter(numbers < len(lengths))).sum())
