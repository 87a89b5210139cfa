"""doccano's export: a zip with one file an annotator, as JSON Lines, JSON or CSV."""

import polars as pl

from aggregator.formats import columns
from aggregator.formats.json_values import answers
from aggregator.formats.platforms.export_columns import chosen_or
from aggregator.formats.problems import stem
from aggregator.formats.records import Format, ReadContext, Records
from aggregator.formats.table import Table

_LABELS = ("label", "cats", "labels", "entities")
_NOT_CONTENT = (*_LABELS, "id", "comments", "relations")


def recognises(table: Table, context: ReadContext) -> bool:
    label = table.find(*_LABELS)
    if not (label and table.find("id") and table.find("text", "data", "filename")):
        return False
    if context.options.classifier or context.options.worker or context.options.layout:
        return False
    if table.find("Comments") == "Comments" and (context.archive or _all_lists(table["Comments"])):
        return not columns.candidates(table.names[:3], "worker")
    return _all_lists(table[label]) and not columns.candidates(table.names, "worker")


def _all_lists(cells: pl.Series) -> bool:
    return bool(cells.count() and cells.str.starts_with("[").all())


def read(table: Table, context: ReadContext) -> Records:
    item = chosen_or(table, context, "item", "id")
    labels = chosen_or(table, context, "label", *_LABELS)
    context.report.roles["worker"] = "the file's name"
    votes = table.frame(item=item, worker=stem(table.file), **answers(labels, several="#"))
    fields = {name: name for name in table.filled if name.casefold() not in _NOT_CONTENT}
    return Records(votes, content=table.content(item, fields), owner=context.archive)


FORMAT = Format("doccano", recognises, read)
