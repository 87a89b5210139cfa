"""A JSON or JSON Lines file as a stream of records, each with its line."""

import json
import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from aggregator.errors import InputError
from aggregator.formats.grid import HEAD_ROWS
from aggregator.formats.json_values import parse
from aggregator.formats.problems import refusal

_SPACE = re.compile(r"[\s\ufeff]*")
_LIST_OF_RECORDS = re.compile(r"\[\s*[\[{]")
_WRAPPERS = ("data", "items", "records", "rows", "results", "tasks", "examples", "votes")
Located = tuple[int, Any]


def is_json(file: str, text: str) -> bool:
    if file.lower().endswith((".json", ".jsonl", ".ndjson")) or re.match(
        r'\s*(\[\s*)*\{\s*["}]', text[:10_000]
    ):
        return True
    by_name = not file.lower().endswith((".csv", ".tsv", ".txt"))
    return by_name and bool(re.match(r'\s*(\{|\[\s*(["\[\]\d]|$))', text[:10_000]))


@dataclass
class JsonDocument:
    """Records are parsed one at a time, so a large export never sits in memory as objects."""

    file: str
    text: str

    @cached_property
    def head(self) -> list[dict[str, Any]]:
        """The first objects, by which formats know their files."""
        return [record for _, record in islice(self, HEAD_ROWS) if isinstance(record, dict)]

    def __iter__(self) -> Iterator[Located]:
        line, counted = 1, 0
        for position, record in self._values():
            line += self.text.count("\n", counted, position)
            counted = position
            yield line, record

    def _values(self) -> Iterator[Located]:
        first = position = self._skip(0)
        while position < len(self.text):
            if _LIST_OF_RECORDS.match(self.text, position):
                end = yield from self._elements(position)
            else:
                value, end = self._parse(position)
                alone = position == first and self._skip(end) == len(self.text)
                if alone and isinstance(value, list):
                    yield from self._elements(position)
                elif alone and (inner := self._wrapped_list(value)):
                    yield from self._elements(inner)
                else:
                    yield position, value
            position = self._skip(end)

    def _elements(self, start: int) -> Generator[Located, None, int]:
        position = self._skip(start + 1)
        while not self.text.startswith("]", position):
            value, end = self._parse(position)
            yield position, value
            position = self._skip(end)
            if self.text.startswith(",", position):
                position = self._skip(position + 1)
            elif not self.text.startswith("]", position):
                raise self._fault(position, "Expecting ',' or ']'")
        return position + 1

    def _wrapped_list(self, value: Any) -> int | None:
        """Where the records begin in a file such as {"version": 1, "items": [...]}."""
        if not isinstance(value, dict) or "id" in value:
            return None
        lists = [key for key, member in value.items() if member and isinstance(member, list)]
        keys = [key for key in lists if key in _WRAPPERS or len(value) == 1]
        if len(keys) != 1 or (len(lists) > 1 and not isinstance(value[keys[0]][0], dict)):
            return None
        start = re.search(rf'"{re.escape(keys[0])}"\s*:\s*\[', self.text)
        found = start and self._parse(start.end() - 1)[0] == value[keys[0]]
        return start.end() - 1 if start and found else None

    def _skip(self, position: int) -> int:
        return _SPACE.match(self.text, position).end()  # type: ignore[union-attr]

    def _parse(self, position: int) -> tuple[Any, int]:
        try:
            return parse(self.text, position)
        except json.JSONDecodeError as error:
            raise self._fault(error.pos, error.msg) from None
        except ValueError as error:
            raise refusal(self.file, self._line(position), str(error)) from None

    def _fault(self, position: int, message: str) -> InputError:
        rest = self.text[position:].strip()
        if message.startswith("Unterminated") or re.fullmatch(r"[\w.+\\-]{0,6}", rest):
            line = self._line(len(self.text.rstrip()))
            return refusal(self.file, line, "the JSON ends early; the file seems to be cut off")
        cause = f"this is not valid JSON ({message.removesuffix(' at')})"
        return refusal(self.file, self._line(position), cause)

    def _line(self, position: int) -> int:
        return self.text.count("\n", 0, position) + 1
