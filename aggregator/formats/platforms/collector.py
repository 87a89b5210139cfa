"""Gathers records from exports that have to be walked one value at a time."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import polars as pl

from aggregator import limits
from aggregator.errors import InputError
from aggregator.formats import columns, records
from aggregator.formats.json_values import Answer, as_cell
from aggregator.formats.problems import refusal
from aggregator.formats.records import ReadContext, Records

_SCHEMAS = {
    "votes": records.VOTES,
    "items": records.ITEMS,
    "content": records.CONTENT,
    "gold": records.GOLD,
}


class Collector:
    def __init__(self, file: str, context: ReadContext) -> None:
        self.file = file
        self.context = context
        self.line = 0
        self.count = 0  # of records so far, for those that have no key
        self.numbered = False
        self._rows: dict[str, list[tuple[Any, ...]]] = {name: [] for name in _SCHEMAS}
        self._frames: dict[str, list[pl.DataFrame]] = {name: [] for name in _SCHEMAS}

    def collect(
        self, located: Iterable[tuple[int, Any]], add: Callable[["Collector", Any], None]
    ) -> Records:
        for self.line, record in located:
            self.count += 1
            try:
                add(self, record)
            except InputError:
                raise
            except json.JSONDecodeError:
                raise refusal(self.file, self.line, "a cell's JSON is not valid") from None
            except ValueError as error:
                raise refusal(self.file, self.line, str(error)) from None
            except (AttributeError, LookupError, TypeError) as error:
                cause = f"this record is not as {self.context.report.formats[-1]} writes them"
                raise refusal(self.file, self.line, cause) from error
            if self.count % 20_000 == 0:
                self._flush()
        self._flush()
        frames: dict[str, Any] = {name: pl.concat(parts) for name, parts in self._frames.items()}
        return Records(**frames, numbered_items=self.numbered)

    def item(self, key: Any, fields: Mapping[str, Any], unshown: Any = None) -> str:
        """Describe an item, and return its key. Of `unshown`, only hidden fields are kept."""
        is_hidden = self.context.hidden_name
        if self.context.options.hidden and isinstance(unshown, dict):
            named = {name: value for k, value in unshown.items() if (name := is_hidden(k))}
            fields = {**fields, **{k: v for k, v in named.items() if k not in fields}}
        item = as_cell(key)
        if item is None:
            item, self.numbered = str(self.count), True
        self._rows["items"].append((item, self.line))
        for field, value in fields.items():
            text = as_cell(value)
            if text is None:
                continue
            if columns.means(field, "gold") and not is_hidden(field):
                self.gold(item, None, (text, None))
            elif len(text) > limits.MAX_CELL_CHARACTERS and text.startswith("data:"):
                self.context.report.dropped["embedded media over the limit for a cell"] += 1
            else:
                self._rows["content"].append((item, field, text, self.line))
        return item

    def vote(
        self,
        item: str,
        worker: Any,
        question: str | None,
        answer: Answer,
        *,
        kind: str | None = None,
        skip: str | None = None,
        seconds: Any = None,
    ) -> None:
        label, fault = answer
        seconds = float(seconds) if type(seconds) in (int, float) and abs(seconds) < 1e9 else None
        row = (
            item,
            as_cell(worker),
            as_cell(question),
            label,
            kind,
            skip,
            fault,
            seconds,
            self.line,
        )
        self._rows["votes"].append(row)

    def gold(self, item: str, question: str | None, answer: Answer) -> None:
        self._rows["gold"].append((item, as_cell(question), answer[0], self.line))

    def _flush(self) -> None:
        for name, rows in self._rows.items():
            self._frames[name].append(pl.DataFrame(rows, schema=_SCHEMAS[name], orient="row"))
            rows.clear()
