"""A table that describes annotators: their names, and any other columns as their fields."""

from aggregator.formats.records import WORKER_FIELDS, Format, ReadContext, Records, stacked
from aggregator.formats.table import Table


def read(table: Table, context: ReadContext) -> Records:
    worker = table.column(context, "worker")
    if worker is None and table.looks_headless():
        raise table.ask_for_header()
    worker = worker or table.names[0]
    context.report.roles["worker"] = worker
    fields = (
        table.frame(worker=table[worker], field=name, value=table[name])
        for name in table.filled
        if name != worker
    )
    return Records(
        annotators=table.frame(worker=table[worker]), worker_fields=stacked(fields, WORKER_FIELDS)
    )


FORMAT = Format("annotators table", lambda table, context: context.kind == "annotators", read)
