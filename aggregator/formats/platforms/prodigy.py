"""Prodigy's db-out: one task a line, answered by a choice or by accept and reject."""

from typing import Any

from aggregator.formats.json_document import JsonDocument
from aggregator.formats.json_values import Answer, answer
from aggregator.formats.platforms.collector import Collector
from aggregator.formats.problems import stem
from aggregator.formats.records import FREE_FORM, REGIONS, SPANS, Format, ReadContext, Records

_CONTENT = ("text", "image", "audio", "video")
_FAULTS = {
    **dict.fromkeys(("ner", "ner_manual", "spans", "spans_manual", "pos", "pos_manual"), SPANS),
    **dict.fromkeys(("dep", "relations", "audio_manual"), SPANS),
    "image_manual": REGIONS,
    "text_input": FREE_FORM,
}


def recognises(document: JsonDocument, context: ReadContext) -> bool:
    return any("_input_hash" in task and "answer" in task for task in document.head)


def read(document: JsonDocument, context: ReadContext) -> Records:
    return Collector(document.file, context).collect(document, _add_task)


def _add_task(found: Collector, task: dict[str, Any]) -> None:
    fields = {name: task[name] for name in _CONTENT if name in task} or {"html": task.get("html")}
    item = found.item(task["_input_hash"], fields, task.get("meta"))
    worker = task.get("_annotator_id") or task.get("_session_id") or stem(found.file)
    verdict = task.get("answer")
    choice = "accept" in task or "options" in task
    skip = None
    if verdict == "ignore":
        skip = "ignored tasks"
    elif verdict == "reject" and choice:
        skip = "rejected choices"
    question = task.get("label") or ("choice" if choice else task.get("_view_id") or "answer")
    given = answer(task.get("accept")) if choice else _verdict(task)
    found.vote(item, worker, question, given, skip=skip)


def _verdict(task: dict[str, Any]) -> Answer:
    view = task.get("_view_id", "")
    if view in _FAULTS:
        return None, _FAULTS[view]
    if task.get("spans") and view != "classification" and not task.get("label"):
        return answer(task["spans"])
    return answer(task.get("answer"))


FORMAT = Format("Prodigy", recognises, read)
