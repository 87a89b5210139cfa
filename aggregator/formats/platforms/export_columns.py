"""What the platforms' tables have in common."""

from collections.abc import Mapping

import polars as pl

from aggregator.formats import columns
from aggregator.formats.answer_columns import key_columns
from aggregator.formats.records import ReadContext
from aggregator.formats.table import Table, looks_like_labels


def chosen_or(table: Table, context: ReadContext, role: str, *names: str) -> pl.Series:
    """The cells of the column that an option names, else of the platform's own."""
    name = table.chosen(context, role) or table.find(*names)
    if name:
        context.report.roles[role] = name
    return table.get(name or "")


def reason(applies: pl.Series, text: str) -> pl.Series:
    """A reason to skip a vote, in the rows to which it applies."""
    return pl.select(pl.when(applies).then(pl.lit(text))).to_series()


def with_chosen_label(
    table: Table, context: ReadContext, questions: Mapping[str, str]
) -> dict[str, str]:
    """The question columns by their names; only the label column, if an option names one."""
    label = table.chosen(context, "label")
    if not label:
        return dict(questions)
    name = columns.bare(label) if context.takes_several else label
    return {context.options.question or name: label}


def split_columns(
    table: Table, context: ReadContext, key: pl.Series, names: list[str], known: list[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Questions and input fields, where a header does not tell them apart.

    Inputs never change within an item. Nor do unanimous answers, so where no answer is seen to
    change, each column that looks like labels is offered as a question.
    """
    asked = table.find(context.options.question or "")
    known = [*known, *key_columns(table, context)]
    questions = [
        name
        for name in names
        if name in (*known, asked)
        or not (columns.means(name, "content") or _is_input(table, key, name))
    ]
    constant = [name for name in names if name not in questions]
    if all(map(columns.is_remark, questions)):
        possible = [n for n in constant if not columns.is_aside(n)]
        possible = [n for n in possible if not columns.roles([n]) & {"item", "content"}]
        possible = [n for n in possible if not columns.means(n, "content")]
        questions += [n for n in possible if looks_like_labels(table[n])] or possible
    answers = with_chosen_label(table, context, {name: name for name in questions})
    fields = [name for name in constant if name not in (*questions, *answers.values())]
    return answers, {name: name for name in fields if not columns.is_aside(name)}


def _is_input(table: Table, key: pl.Series, name: str) -> bool:
    """An answer may also show by being left out in some of an item's rows."""
    rows = table.frame(key=key, value=table[name]).drop("line").drop_nulls("key")
    return rows.n_unique() == rows["key"].n_unique()


def page_seconds(start: pl.Series, end: pl.Series, pattern: str, page: pl.Series) -> pl.Series:
    """The time that a page of tasks took, shared among its rows."""
    start, end = (
        times.str.strip_suffix("Z").str.to_datetime(pattern, strict=False, time_unit="ms")
        for times in (start, end)
    )
    spans = pl.DataFrame({"span": end - start, "page": page, "start": start})
    each = pl.col("span").dt.total_milliseconds() / 1000 / pl.len().over("page", "start")
    return spans.select(each).to_series()
