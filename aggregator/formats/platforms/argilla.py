"""Argilla's records: nested as versions 1 and 2 write them, or flattened into columns."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from aggregator.formats.json_document import JsonDocument
from aggregator.formats.json_values import answer, parse_cell
from aggregator.formats.platforms.collector import Collector
from aggregator.formats.records import DISCARDED, MODEL, Format, ReadContext, Records
from aggregator.formats.table import Table

_SKIPS = {"discarded": DISCARDED, "draft": "draft responses"}
_USERS = ".responses.users"
_BOOKKEEPING = ("id", "status", "_server_id", "inserted_at", "updated_at")


def recognises(document: JsonDocument, context: ReadContext) -> bool:
    return any("responses" in r and isinstance(r.get("fields"), dict) for r in document.head)


def read(document: JsonDocument, context: ReadContext) -> Records:
    records = Collector(document.file, context).collect(document, _add_record)
    return replace(records, shown_content=True)


def _add_record(found: Collector, record: dict[str, Any]) -> None:
    key = record.get("id")
    item = found.item(
        record.get("external_id") if key is None else key, record["fields"], record.get("metadata")
    )
    for question, response in _responses(record.get("responses") or {}):
        skip = _SKIPS.get(response.get("status", ""))
        found.vote(item, response["user_id"], question, answer(response.get("value")), skip=skip)
    suggestions = record.get("suggestions") or {}
    if isinstance(suggestions, list):
        suggestions = {each["question_name"]: each for each in suggestions}
    for question, suggestion in suggestions.items():
        model = suggestion.get("agent") or "model"
        found.vote(item, model, question, answer(suggestion["value"]), kind=MODEL)


def _responses(responses: Any) -> Iterator[tuple[str | None, dict[str, Any]]]:
    if isinstance(responses, dict):
        for question, each in responses.items():
            yield from ((question, response) for response in each or ())
        return
    for response in responses:
        for question, value in (response["values"] or {None: {}}).items():
            yield question, response | value


def recognises_table(table: Table, context: ReadContext) -> bool:
    return any(name.endswith(_USERS) for name in table.names)


def read_table(table: Table, context: ReadContext) -> Records:
    questions = [name.removesuffix(_USERS) for name in table.names if name.endswith(_USERS)]
    fields = [
        name
        for name in table.filled
        if name not in _BOOKKEEPING and ".responses" not in name and ".suggestion" not in name
    ]
    rows = (
        dict(zip(table.cells, row, strict=True)) for row in zip(*table.cells.values(), strict=True)
    )
    located = zip(table.lines, rows, strict=True)
    return Collector(table.file, context).collect(located, partial(_add_row, questions, fields))


def _add_row(
    questions: list[str], fields: list[str], found: Collector, row: dict[str, Any]
) -> None:
    responses, suggestions = {}, {}
    for name in questions:
        values, users, states = (
            parse_cell(row.get(f"{name}.responses{part}") or "[]")
            for part in ("", ".users", ".status")
        )
        responses[name] = [
            {"value": value, "user_id": users[n], "status": states[n] if states else ""}
            for n, value in enumerate(values)
        ]
        if value := row.get(f"{name}.suggestion"):
            suggestions[name] = {"value": value, "agent": row.get(f"{name}.suggestion.agent")}
    record = {"id": row.get("id"), "fields": {name: row[name] for name in fields}}
    _add_record(found, record | {"responses": responses, "suggestions": suggestions})


RECORDS = Format("Argilla", recognises, read)
TABLE = Format("Argilla", recognises_table, read_table)
