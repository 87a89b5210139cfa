"""Votes that are already in memory: pandas and polars frames, mappings and tuples."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl

from aggregator import limits
from aggregator.errors import InputError
from aggregator.formats import ReadOptions, columns
from aggregator.formats.json_values import as_text
from aggregator.formats.labels import spellings
from aggregator.votes import Votes

ROLES = {
    "votes": ("item", "worker", "label"),
    "clusters": ("item", "clustering", "cluster"),
    "gold": ("item", "label"),
}
# Cells that `formats.read` would trim, unescape, unwrap or refuse.
_NOT_PLAIN = r"^$|^[\s'\[{]|\s$|\x00"
_LONGEST = (limits.MAX_KEY_BYTES, limits.MAX_KEY_BYTES, limits.MAX_CLASS_CHARACTERS)


def is_pandas(source: Any) -> bool:
    return hasattr(source, "columns") and hasattr(source, "iloc")


def index_keys(frame: Any, lines: pl.Series) -> list[str]:
    """A pandas frame's index at these rows, which count from 1."""
    if not frame.index.is_unique:
        raise InputError("The frame has no item column, and its index repeats.")
    return list(map(str, frame.index[lines.to_numpy() - 1]))


def as_frame(source: Any, kind: str) -> pl.DataFrame:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return source.lazy().collect()
    if is_pandas(source):
        return _from_pandas(source)
    if kind == "gold" and hasattr(source, "items"):  # a mapping, or a pandas series
        source = source.items()
    names = ROLES[kind]
    shape = f"({', '.join(names)})"
    if not isinstance(source, Iterable) or isinstance(source, Mapping | bytes):
        raise InputError(f"The {kind} must be a path, a data frame or {shape} tuples.")
    rows = source.tolist() if isinstance(source, np.ndarray) else list(source)
    if rows and all(isinstance(row, Mapping) for row in rows):
        keys = dict.fromkeys(key for row in rows for key in row)
        return pl.DataFrame({str(key): _series([row.get(key) for row in rows]) for key in keys})
    if not all(issubclass(row_type, tuple | list) for row_type in set(map(type, rows))):
        raise InputError(f"Each row of the {kind} must be a tuple: {shape}.")
    if set(map(len, rows)) - {len(names)}:
        number = next(n for n, row in enumerate(rows, 1) if len(row) != len(names))
        raise InputError(f"Row {number} of the {kind} is {rows[number - 1]!r}, not {shape}.")
    cells = (list(map(itemgetter(place), rows)) for place in range(len(names)))
    return pl.DataFrame(dict(zip(names, map(_series, cells), strict=True)))


def plain_votes(frame: pl.DataFrame, options: ReadOptions) -> Votes | None:
    """Encode three clean columns directly. Anything else is left to `formats.read`: None."""
    names = [_column(frame.columns, options, role) for role in ROLES["votes"]]
    only_names = replace(options, item=None, worker=None, label=None) == ReadOptions()
    if not only_names or frame.is_empty() or sorted(names) != sorted(frame.columns):
        return None
    encoded = []
    for name, longest in zip(names, _LONGEST, strict=True):
        column = _plain_column(frame[name], longest)
        if column is None:
            return None
        encoded.append(column)
    (item, items), (annotator, annotators), (label, labels) = encoded
    if len(labels) > limits.MAX_CLASSES:
        return None
    spelling = spellings(dict(zip(labels, np.bincount(label).tolist(), strict=True)))
    classes = sorted(set(spelling.values()))
    class_codes = np.array([classes.index(spelling[text]) for text in labels], np.int32)
    return Votes.from_codes(
        items=items,
        annotators=annotators,
        classes=classes,
        item=item,
        annotator=annotator,
        label=class_codes[label],
    )


def codes(cells: pl.Series, names: Sequence[str] | pl.Series) -> np.ndarray:
    """Each cell's position among the names."""
    if cells.is_empty():
        return np.empty(0, np.int32)
    positions = pl.int_range(len(names), dtype=pl.Int32, eager=True)
    return cells.replace_strict(pl.Series(names), positions).to_numpy()


def _column(names: list[str], options: ReadOptions, role: str) -> str:
    fitting = columns.candidates(names, role)
    return getattr(options, role) or (fitting[0] if len(fitting) == 1 else "")


def _plain_column(cells: pl.Series, longest: int) -> tuple[np.ndarray, list[str]] | None:
    if cells.dtype in (pl.Categorical, pl.Enum, pl.Boolean):
        cells = cells.cast(pl.String)
    if cells.null_count() or not (cells.dtype.is_integer() or cells.dtype == pl.String):
        return None
    if cells.dtype.is_integer() and (dense := _dense_codes(cells.to_numpy())):
        return dense
    distinct = cells.unique(maintain_order=True)
    texts = distinct.cast(pl.String)
    if cells.dtype == pl.String:
        odd = texts.str.contains(_NOT_PLAIN) | (texts.str.len_bytes() > longest)
        if (odd | (texts == cells.name)).any():
            return None
    return codes(cells, distinct), texts.to_list()


def _dense_codes(keys: np.ndarray) -> tuple[np.ndarray, list[str]] | None:
    """Small whole numbers need no hashing, which slows down once its table outgrows the cache."""
    if keys.min() < 0 or keys.max() > 4 * len(keys):
        return None
    first_row = np.full(int(keys.max()) + 1, len(keys), np.int32)
    np.minimum.at(first_row, keys, np.arange(len(keys), dtype=np.int32))
    distinct = keys[np.sort(first_row[first_row < len(keys)])]
    first_row[distinct] = np.arange(len(distinct))
    return first_row[keys], pl.Series(distinct).cast(pl.String).to_list()


def _from_pandas(frame: Any) -> pl.DataFrame:
    # A pivoted frame keeps its items in the index.
    index_has_keys = any(frame.index.names) or frame.index.dtype.kind not in "iu"
    index_has_keys |= len(frame.columns) == 1
    if index_has_keys and not columns.candidates(map(str, frame.columns), "item"):
        frame = frame.rename_axis(frame.index.names if any(frame.index.names) else "item")
        frame = frame.reset_index()
    names = list(map(str, frame.columns))
    if len(set(names)) < len(names):
        raise InputError("The frame has several columns of the same name.")
    return pl.DataFrame({name: _pandas_series(frame.iloc[:, n]) for n, name in enumerate(names)})


def _pandas_series(column: Any) -> pl.Series:
    """polars' own conversion needs pyarrow, which pandas users may lack."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufb":
        return pl.Series(column.to_numpy())
    if getattr(column.dtype, "storage", None) == "pyarrow":
        return pl.Series(column)
    try:
        return pl.Series(np.asarray(column).tolist(), dtype=pl.String)
    except TypeError:  # some cell is missing, or is not text
        return _series(column.to_numpy(object, na_value=None).tolist())


def _series(cells: list[Any]) -> pl.Series:
    types = set(map(type, cells))
    if types == {int} and min(cells) >= -(2**63) and max(cells) < 2**63:
        return pl.Series(cells, dtype=pl.Int64)
    return pl.Series(cells if types <= {str} else list(map(_text, cells)), dtype=pl.String)


def _text(cell: Any) -> str | None:
    if isinstance(cell, np.generic):
        cell = cell.item()
    if cell is None or type(cell) in (str, int, float, bool, list, dict):
        return as_text(cell)
    return None if type(cell).__name__ in ("NAType", "NaTType") else str(cell)
