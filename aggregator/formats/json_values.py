"""Parsing one JSON value within the limits, and what such a value says as a cell or an answer."""

import json
import math
import re
from typing import Any

import polars as pl

from aggregator import limits
from aggregator.formats.records import FREE_FORM, REGIONS, SEVERAL_LABELS, SPANS

NUL = "there is a NUL character here, which text cannot hold"
TOO_DEEP = f"the JSON is nested deeper than the limit of {limits.MAX_NESTING} levels"
Answer = tuple[str | None, str | None]  # a label, or else the fault that there is none

_DECODER = json.JSONDecoder(parse_constant=lambda name: None)
# Parquet can nest dates, which become text, and embedded media, which cannot.
_ENCODER = json.JSONEncoder(
    ensure_ascii=False, default=lambda value: None if isinstance(value, bytes) else str(value)
)
_RISKY_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_SURROGATE = re.compile("[\ud800-\udfff]")


def parse(text: str, start: int = 0) -> tuple[Any, int]:
    """The value that begins at `start`, and where it ends. Raises JSONDecodeError or ValueError."""
    try:
        value, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise ValueError("a number has too many digits") from None
    if text.count("{", start, end) + text.count("[", start, end) > limits.MAX_NESTING:
        _check_depth(value)
    if _RISKY_ESCAPE.search(text, start, end):
        value = _storable(value)
    return value, end


def parse_cell(cell: str) -> Any:
    value, end = parse(cell)
    if end < len(cell):
        raise json.JSONDecodeError("Extra data", cell, end)
    return value


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(limits.MAX_NESTING):
        groups = (v.values() if type(v) is dict else v for v in level if type(v) in (dict, list))
        level = [member for group in groups for member in group if type(member) in (dict, list)]
        if not level:
            return
    raise ValueError(TOO_DEEP)


def _storable(value: Any) -> Any:
    """Half an emoji, as truncated posts have, becomes U+FFFD. A NUL is refused."""
    if isinstance(value, str):
        if "\0" in value:
            raise ValueError(NUL)
        return _SURROGATE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {_storable(key): _storable(member) for key, member in value.items()}
    return [_storable(member) for member in value] if isinstance(value, list) else value


def as_text(value: Any) -> str | None:
    if value is None or type(value) is str:
        return value
    if type(value) is int:
        return str(value)
    if type(value) is float:
        return str(value).removesuffix(".0") if math.isfinite(value) else None
    return "[]" if value == [] else _ENCODER.encode(value)


def as_cell(value: Any) -> str | None:
    return (as_text(value) or "").strip() or None


def answer(value: Any) -> Answer:
    """The one label in a value, however its tool wraps it."""
    if isinstance(value, list):
        if len(value) == 3 and type(value[0]) is type(value[1]) is int and type(value[2]) is str:
            return None, SPANS
        found = [each for each in map(answer, value) if each != (None, None)]
        if len(set(found)) > 1:
            return None, next((fault for _, fault in found if fault), SEVERAL_LABELS)
        return found[0] if found else (None, None)
    if not isinstance(value, dict):
        return as_cell(value), None
    if not value.keys().isdisjoint(("start", "start_offset", "startOffset")):
        return None, SPANS
    if not value.keys().isdisjoint(("x", "points", "left", "rle", "vertices", "sequence")):
        return None, REGIONS
    if "taxonomy" in value:
        return answer([" > ".join(map(str, path)) for path in value["taxonomy"]])
    for key in ("choices", "choice", "label", "labels", "rating", "selected", "number", "value"):
        if key in value:
            return answer(value[key])
    if all(type(member) is bool for member in value.values()):
        return answer([name for name, chosen in value.items() if chosen])
    return None, FREE_FORM


def answers(cells: pl.Series, several: str | None = None) -> dict[str, pl.Series]:
    """The `label` and `fault` of cells that may hold JSON, or labels joined by `several`."""
    wrapped = cells.str.starts_with("[") | cells.str.starts_with("{")
    if not wrapped.any() and not several:
        return {"label": cells}
    distinct = cells.filter(wrapped).unique()
    found = [_cell_answer(cell) for cell in distinct]
    labels = pl.Series([label for label, _ in found], dtype=pl.String)
    faults = pl.Series([fault for _, fault in found], dtype=pl.String)
    fault = cells.replace_strict(distinct, faults, default=None, return_dtype=pl.String)
    if several:
        joined = cells.str.contains(several, literal=True) & ~wrapped
        fault = fault.set(joined.fill_null(False), SEVERAL_LABELS)
    return {"label": cells.replace(distinct, labels), "fault": fault}


def _cell_answer(cell: str) -> Answer:
    try:
        return answer(parse_cell(cell))
    except (ValueError, TypeError):
        return cell, None  # a label such as `[unclear]`
