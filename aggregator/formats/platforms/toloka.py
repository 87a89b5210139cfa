"""Toloka's results: INPUT:, OUTPUT:, GOLDEN: and ASSIGNMENT: columns."""

import hashlib

import polars as pl

from aggregator import limits
from aggregator.formats.json_values import answers
from aggregator.formats.platforms.export_columns import (
    chosen_or,
    page_seconds,
    reason,
    with_chosen_label,
)
from aggregator.formats.records import (
    GOLD,
    REJECTED_ASSIGNMENTS,
    VOTES,
    Format,
    ReadContext,
    Records,
    stacked,
)
from aggregator.formats.table import Table

_WORKER = ("ASSIGNMENT:worker_id", "ASSIGNMENT:user_id")


def recognises(table: Table, context: ReadContext) -> bool:
    return any(name.upper().startswith(("OUTPUT:", "INPUT:")) for name in table.names)


def read(table: Table, context: ReadContext) -> Records:
    fields = table.prefixed("INPUT:")
    item = chosen_or(table, context, "item", "ASSIGNMENT:task_id")
    if not item.count() and fields:
        item = _key_of_inputs(table, [fields[name] for name in sorted(fields)])
        context.report.roles["item"] = "the INPUT: values"
    questions = with_chosen_label(table, context, table.prefixed("OUTPUT:"))
    if questions and not (table.find(*_WORKER) or context.options.worker):
        raise table.ask("worker", "the export lacks ASSIGNMENT:worker_id")
    worker = chosen_or(table, context, "worker", *_WORKER)
    status = table.get("ASSIGNMENT:status").str.to_uppercase()
    times = table.get("ASSIGNMENT:started"), table.get("ASSIGNMENT:submitted")
    votes = table.frame(
        item=item,
        worker=worker,
        skip=reason(status == "REJECTED", REJECTED_ASSIGNMENTS),
        seconds=page_seconds(*times, "%Y-%m-%dT%H:%M:%S%.f", worker),
    )
    each = (
        votes.with_columns(question=pl.lit(question), **answers(table[name]))
        for question, name in questions.items()
    )
    gold = (
        table.frame(item=item, question=question, label=table[name])
        for question, name in table.prefixed("GOLDEN:").items()
    )
    return Records(
        stacked(each, VOTES), content=table.content(item, fields), gold=stacked(gold, GOLD)
    )


def _key_of_inputs(table: Table, names: list[str]) -> pl.Series:
    """The inputs side by side. Where that is too long for a key, its start and a digest."""
    inputs = pl.DataFrame([table[name] for name in names])
    joined = pl.concat_str(pl.all().fill_null(""), separator=" | ")
    keys = inputs.select(
        pl.when(pl.any_horizontal(pl.all().is_not_null())).then(joined)
    ).to_series()
    long = keys.filter(keys.str.len_bytes() > limits.MAX_KEY_BYTES).unique()
    short = {key: f"{key[:100]}… {hashlib.sha256(key.encode()).hexdigest()[:16]}" for key in long}
    return keys.replace(short) if short else keys


FORMAT = Format("Toloka", recognises, read)
