"""Zooniverse's classification export. Each task of each workflow is a question."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import polars as pl

from aggregator.formats.json_values import Answer, answer, parse_cell
from aggregator.formats.platforms.collector import Collector
from aggregator.formats.platforms.export_columns import chosen_or, page_seconds
from aggregator.formats.problems import refusal
from aggregator.formats.records import Format, ReadContext, Records
from aggregator.formats.table import Table


def recognises(table: Table, context: ReadContext) -> bool:
    return all(table.find(name) for name in ("subject_ids", "user_name", "annotations"))


def read(table: Table, context: ReadContext) -> Records:
    item = chosen_or(table, context, "item", "subject_ids")
    if item.has_nulls():
        raise refusal(table.file, table.lines.filter(item.is_null())[0], "the subject is missing")
    workflow = table.get("workflow_id", "workflow_name")
    start, end = (
        table.get("metadata").str.extract(rf'"{name}":\s*"([^"]*)"')
        for name in ("started_at", "finished_at")
    )
    rows = table.frame(
        item=item,
        worker=chosen_or(table, context, "worker", "user_name"),
        prefix=(workflow + ":").fill_null("") if workflow.n_unique() > 1 else "",
        annotations=table.get("annotations"),
        subjects=table.get("subject_data"),
        seconds=page_seconds(start, end, "%Y-%m-%dT%H:%M:%S%.f", table.lines),
        gold=table.flag("gold_standard"),
    )
    # A subject's data changes when it retires or is edited, so its first row speaks for it.
    rows = rows.with_columns(subjects=pl.when(pl.col("item").is_first_distinct()).then("subjects"))
    located = ((row[0], row[1:]) for row in rows.iter_rows())
    return Collector(table.file, context).collect(located, _add_classification)


def _add_classification(found: Collector, row: tuple[Any, ...]) -> None:
    item, worker, prefix, annotations, subjects, seconds, gold = row
    if subjects:
        found.item(item, *_fields(parse_cell(subjects)))
    for task, given in _answers(annotations or "[]"):
        found.vote(item, worker, prefix + task, given, seconds=seconds)
        if gold:
            found.gold(item, prefix + task, given)


def _fields(subjects: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those that volunteers see, and those that Zooniverse hides from them."""
    every = {k: v for subject in subjects.values() for k, v in (subject or {}).items()}
    every.pop("retired", None)
    unshown = {k: every.pop(k) for k in list(every) if k.startswith(("#", "!", "//"))}
    return every, unshown


@lru_cache(maxsize=256)
def _answers(cell: str) -> list[tuple[str, Answer]]:
    return list(_tasks(parse_cell(cell)))


def _tasks(annotations: list[dict[str, Any]]) -> Iterator[tuple[str, Answer]]:
    for annotation in annotations:
        value = annotation.get("value")
        if (
            value
            and isinstance(value, list)
            and all(type(v) is dict and "task" in v for v in value)
        ):
            yield from _tasks(value)  # a combo task
        else:
            yield str(annotation["task"]), answer(value)


FORMAT = Format("Zooniverse", recognises, read)
