"""Label Studio's exports: the full JSON, and the flat ones (CSV, TSV and JSON-MIN)."""

from collections import defaultdict
from typing import Any

import polars as pl

from aggregator.formats.json_document import JsonDocument
from aggregator.formats.json_values import Answer, answer, answers
from aggregator.formats.platforms.collector import Collector
from aggregator.formats.platforms.export_columns import chosen_or, split_columns
from aggregator.formats.problems import stem
from aggregator.formats.records import MODEL, VOTES, Format, ReadContext, Records, stacked
from aggregator.formats.table import Table, as_numbers

_BOOKKEEPING = (
    *("id", "annotation_id", "annotator", "created_at", "updated_at", "lead_time"),
    *("agreement", "reviews", "state"),
)


def recognises_tasks(document: JsonDocument, context: ReadContext) -> bool:
    return any(map(_is_task, document.head))


def _is_task(record: dict[str, Any]) -> bool:
    if "result" in record and isinstance(record.get("task"), dict):
        return True
    found = map(record.get, ("annotations", "completions", "predictions"))
    lists = [each for each in found if isinstance(each, list)]
    foreign = any(isinstance(one, dict) and "result" not in one for each in lists for one in each)
    return isinstance(record.get("data"), dict) and bool(lists) and not foreign


def read_tasks(document: JsonDocument, context: ReadContext) -> Records:
    return Collector(document.file, context).collect(document, _add_task)


def _add_task(found: Collector, task: dict[str, Any]) -> None:
    if "result" in task:  # cloud storage gets each annotation alone, with its task inside
        task = task["task"] | {"annotations": [task]}
    item = found.item(task.get("id"), task.get("data") or {}, task.get("meta"))
    for annotation in task.get("annotations") or task.get("completions") or ():
        _add_annotation(found, item, annotation)
    for prediction in task.get("predictions") or ():
        if isinstance(prediction, dict):
            model = prediction.get("model_version") or "model"
            for question, given in _answers(prediction).items():
                found.vote(item, model, question, given, kind=MODEL)
        else:
            found.context.report.dropped["model votes of which the export holds only the id"] += 1


def _add_annotation(found: Collector, item: str, annotation: dict[str, Any]) -> None:
    worker = annotation.get("completed_by")
    if isinstance(worker, dict):
        worker = worker.get("email") or worker.get("id")
    elif worker is None:  # before accounts, or one that was deleted
        worker = stem(found.file)
    if annotation.get("was_cancelled") or annotation.get("skipped"):
        found.vote(item, worker, None, (None, None), skip="cancelled annotations")
        return
    for question, given in (_answers(annotation) or {None: (None, None)}).items():
        found.vote(item, worker, question, given, seconds=annotation.get("lead_time"))
        if annotation.get("ground_truth") or annotation.get("honeypot"):
            found.gold(item, question, given)


def _answers(annotation: dict[str, Any]) -> dict[Any, Answer]:
    values = defaultdict(list)
    for result in annotation.get("result") or ():
        if "from_name" in result:  # a relation has none
            values[result["from_name"]].append(result["value"])
    return {name: answer(each[0] if len(each) == 1 else each) for name, each in values.items()}


def recognises_table(table: Table, context: ReadContext) -> bool:
    annotator = table.find("annotator", "annotator.email")
    marks = sum(bool(table.find(name)) for name in ("annotation_id", "lead_time", "updated_at"))
    return bool(annotator and table.find("id")) and marks > 1


def read_table(table: Table, context: ReadContext) -> Records:
    item = chosen_or(table, context, "item", "id")
    worker = chosen_or(table, context, "worker", "annotator.email", "annotator")
    names = [name for name in table.filled if name.casefold().split(".")[0] not in _BOOKKEEPING]
    wrapped = r'^\[?\{.*"(choices|rating|taxonomy|number|\w*labels)":'
    known = [name for name in names if table[name].str.contains(wrapped).any()]
    questions, fields = split_columns(table, context, table.get("id"), names, known)
    votes = table.frame(item=item, worker=worker, seconds=as_numbers(table.get("lead_time")))
    each = (
        votes.with_columns(question=pl.lit(question), **answers(table[name]))
        for question, name in questions.items()
    )
    return Records(stacked(each, VOTES), content=table.content(item, fields))


TASKS = Format("Label Studio", recognises_tasks, read_tasks)
TABLE = Format("Label Studio", recognises_table, read_table)
