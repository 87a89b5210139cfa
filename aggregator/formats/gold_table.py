"""A table of gold labels: of one question, one column a question, or one row an answer."""

from aggregator.formats import columns
from aggregator.formats.answer_columns import key_columns, question_column
from aggregator.formats.item_tables import required_key
from aggregator.formats.records import GOLD, Format, ReadContext, Records, stacked
from aggregator.formats.table import Table


def read(table: Table, context: ReadContext) -> Records:
    keyed = key_columns(table, context)
    item = required_key(table, context, keyed)
    rest = [name for name in table.names if name != item]
    named = _columns_by_question(table, context, rest)
    question = None
    if context.for_project and len(named) < 2 and not _is_dataset(table, context):
        question = question_column(table, context, item, [n for n in rest if n not in keyed])
    if named and not question:
        context.report.roles["gold"] = ", ".join(named.values())
        context.report.dropped["empty labels"] += sum(table[n].null_count() for n in named.values())
        each = (table.frame(item=table[item], question=q, label=table[n]) for q, n in named.items())
        return Records(gold=stacked(each, GOLD).sort("line", maintain_order=True))
    label = _label_column(table, context, item, [name for name in rest if name != question], keyed)
    context.report.roles["gold"] = label
    context.report.dropped["empty labels"] += table[label].null_count()
    asked = table[question] if question else None
    if not (question or context.options.question) and context.options.label and label in keyed:
        asked = table.frame(question=label)["question"]
    return Records(gold=table.frame(item=table[item], question=asked, label=table[label]))


def _label_column(
    table: Table, context: ReadContext, item: str, rest: list[str], keyed: list[str]
) -> str:
    label = table.chosen(context, "label") or table.column(context, "gold", [item])
    label = label or columns.named(keyed, "label") or table.column(context, "label", [item, *keyed])
    if label := label or next(iter(keyed), None):
        return label
    if len(rest) != 1 or columns.means(rest[0], "content"):
        raise table.ask("label", "no column is known to hold the gold label")
    return rest[0]


def _columns_by_question(table: Table, context: ReadContext, rest: list[str]) -> dict[str, str]:
    """The columns that are named after the project's questions, unless another is the gold."""
    if not context.questions or context.options.label or table.own:
        return {}
    named = {name: name for name in rest if context.key_of(name)}
    if _is_dataset(table, context):
        return named
    marked = {key: name for name in rest if (key := context.gold_key_of(name))}
    named = {name: name for name in named if context.key_of(name) not in marked} | marked
    others = [name for name in rest if not (context.key_of(name) or context.gold_key_of(name))]
    wanted = context.options.question
    if wanted and not columns.named(list(named), wanted):
        yields = columns.candidates(others, "label") or columns.named(rest, "label")
    else:
        yields = [] if context.takes_several else columns.candidates(others, "label")
    return {} if yields or columns.candidates(others, "gold") else named


def _is_dataset(table: Table, context: ReadContext) -> bool:
    """The site's data set, whose content may have any name, such as `answer` or `truth`."""
    return any(
        table.find(key) and table.find(f"{key}_confidence") and table.find(f"{key}_status")
        for key in context.questions or ()
    )


FORMAT = Format("gold table", lambda table, context: context.kind == "gold", read)
