"""A table with one row an item and numbered pairs of columns: worker 1, label 1, worker 2..."""

import re

from aggregator.formats import columns
from aggregator.formats.records import VOTES, Format, ReadContext, Records, stacked
from aggregator.formats.table import Table


def _pairs(table: Table) -> list[tuple[str, str]]:
    workers, labels = {}, {}
    for name in table.names:
        number = "".join(re.findall(r"\d+", name)) or "1"
        rest = re.sub(r"\d+", "", name)
        if columns.means(rest, "worker"):
            workers[number] = name
        elif columns.means(rest, "label"):
            labels[number] = name
    if workers.keys() != labels.keys():
        return []
    return [(worker, labels[number]) for number, worker in workers.items()]


def recognises(table: Table, context: ReadContext) -> bool:
    return not (context.options.worker or context.options.label) and len(_pairs(table)) > 1


def read(table: Table, context: ReadContext) -> Records:
    item = table[table.column(context, "item") or table.names[0]]
    context.report.roles.update(item=item.name, worker="numbered columns")
    each = (table.frame(item=item, worker=table[w], label=table[v]) for w, v in _pairs(table))
    fields = {name: name for name in table.filled if columns.means(name, "content")}
    return Records(
        stacked(each, VOTES).sort("line", maintain_order=True),
        content=table.content(item, fields),
        gold=table.frame(item=item, label=table.get(*columns.candidates(table.names, "gold"))),
    )


FORMAT = Format("table of worker and label pairs", recognises, read)
