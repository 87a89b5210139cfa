"""Appen's full report, as CrowdFlower and Figure Eight wrote it too."""

from aggregator.formats import columns
from aggregator.formats.json_values import answers
from aggregator.formats.platforms.export_columns import (
    chosen_or,
    page_seconds,
    reason,
    split_columns,
)
from aggregator.formats.records import GOLD, TAINTED, VOTES, Format, ReadContext, Records, stacked
from aggregator.formats.table import Table


def recognises(table: Table, context: ReadContext) -> bool:
    return bool(table.find("_unit_id") and table.find("_worker_id"))


def read(table: Table, context: ReadContext) -> Records:
    item = chosen_or(table, context, "item", "_unit_id")
    worker = chosen_or(table, context, "worker", "_worker_id")
    names = [
        name
        for name in table.filled
        if not name.lower().startswith(("_", "orig_"))
        and not name.lower().endswith(("_gold", "_gold_reason"))
    ]
    with_gold = [name for name in names if table.find(f"{name}_gold")]
    known = [name for name in with_gold if not columns.means(name, "content")]
    questions, fields = split_columns(table, context, table.get("_unit_id"), names, known)
    times = table.get("_started_at"), table.get("_created_at")
    votes = table.frame(
        item=item,
        worker=worker,
        skip=reason(table.flag("_tainted"), TAINTED),
        seconds=page_seconds(*times, "%m/%d/%Y %H:%M:%S", worker),
    )
    each, gold = [], []
    for question, name in questions.items():
        asked = table.frame(question=question)["question"]
        each.append(votes.with_columns(asked, **answers(table[name], several="\n")))
        # A test question that accepts several answers has no one gold label.
        truth = table.get(f"{name}_gold")
        single = ~truth.str.contains("\n")
        gold.append(table.frame(item=item, question=question, label=truth).filter(single))
    return Records(
        stacked(each, VOTES), content=table.content(item, fields), gold=stacked(gold, GOLD)
    )


FORMAT = Format("Appen", recognises, read)
