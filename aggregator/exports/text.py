"""Frames as streams of CSV or JSON Lines, and the escape that keeps formulas inert."""

import codecs
from collections.abc import Iterable, Iterator

import polars as pl

# Apostrophes before a formula count as part of it. So `'=1` gains one too, `'tis` does not, and
# removing one apostrophe undoes the escape exactly.
_FORMULA = r"^'*(?:[\t\r]|\s*[=+\-@])"
_HARMLESS = r"^'*[+-](?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)?$"


def _is_formula(text: pl.Series) -> pl.Series:
    return text.str.contains(_FORMULA) & ~text.str.contains(_HARMLESS)


def escape(text: pl.Series) -> pl.Series:
    """Put an apostrophe before each cell that a spreadsheet would run."""
    if not text.str.contains(_FORMULA).any():
        return text
    return ("'" + text).zip_with(_is_formula(text), text).alias(text.name)


def unescape(text: pl.Series) -> pl.Series:
    marked = text.str.starts_with("'")
    if not marked.any():
        return text
    return text.str.slice(1).zip_with(marked & _is_formula(text), text)


def csv_chunks(frames: Iterable[pl.DataFrame], *, excel: bool = False) -> Iterator[bytes]:
    """One CSV file. The header is the first frame's, so give at least one, if only an empty one.

    `excel` adds the byte order mark without which Excel garbles accents.
    """
    for number, frame in enumerate(frames):
        if number == 0:
            names = escape(pl.Series(frame.columns, dtype=pl.String))
            header = pl.DataFrame(schema=names.to_list()).write_csv().encode()
            yield codecs.BOM_UTF8 + header if excel else header
        frame = frame.rename(lambda name: f"_{name}")  # polars takes `^a$` and `*` for patterns
        texts = frame.select(pl.selectors.string(include_categorical=True) | pl.selectors.enum())
        cells = (escape(text.cast(pl.String).replace("", None)) for text in texts)
        yield frame.with_columns(cells).write_csv(include_header=False).encode()


def jsonl_chunks(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    for frame in frames:
        yield frame.write_ndjson().encode()
