"""A table with one row a vote. Without a worker column it is one model's, or one person's."""

import re
from collections.abc import Callable

import polars as pl

from aggregator.formats import columns, json_values
from aggregator.formats.platforms.export_columns import reason
from aggregator.formats.problems import listed, quoted, stem
from aggregator.formats.records import VOTES, Format, ReadContext, Records, stacked
from aggregator.formats.table import Table, as_numbers, looks_like_labels

_QUESTION_NAMES = ("question", "question_id", "question_name", "aspect", "criterion", "dimension")


def read(table: Table, context: ReadContext) -> Records:
    item, worker, label = _main_columns(table, context)
    gold = next(iter(columns.candidates(set(table.filled) - {item, worker, label}, "gold")), None)
    others = [name for name in table.filled if name not in (item, worker, label, gold)]
    workers = table[worker] if worker else context.options.classifier or stem(table.file)
    question = _question_column(table, item, others)
    others = [name for name in others if name != question]
    fields = _content_columns(table, item, others, bool(context.options.item))
    answers = [label] if label else _answer_columns(table, context, others, fields)
    fields = [name for name in fields if name not in answers]
    if worker and not context.options.item:
        _check_not_vote_ids(table, item, worker, fields)
        _check_whole_key(table, [item, worker, *filter(None, [question])], others, answers)
    timings = columns.candidates(others, "seconds")
    used = (*fields, *answers, *timings)
    if unused := [name for name in others if name not in used and not table.own]:
        context.report.notes.append(f"Neither labels nor content: {listed(unused)}.")

    context.report.roles.update(item=item, **({"worker": worker} if worker else {}))
    if len(answers) == 1:
        context.report.roles["label"] = answers[0]
    seconds = table.get(*timings)
    questions = table[question] if question else None
    votes = table.frame(
        item=table[item], worker=workers, kind=_kinds(table, worker), seconds=as_numbers(seconds)
    )
    if status := next((n for n in others if n not in answers and _is_status(n)), None):
        rejected = table[status].str.to_lowercase() == "rejected"
        votes = votes.with_columns(skip=reason(rejected, "rejected votes"))
    if label:
        cells = {"label": table[label]} if table.own else json_values.answers(table[label])
        votes = votes.with_columns(**cells, question=pl.lit(questions))
    else:
        each = (
            votes.with_columns(**json_values.answers(table[n]), question=pl.lit(n)) for n in answers
        )
        votes = stacked(each, VOTES)
    if columns.means(item, "content"):
        fields.insert(0, item)
    records = Records(votes, content=table.content(table[item], {name: name for name in fields}))
    if gold:
        records.gold = table.frame(item=table[item], label=table[gold], question=questions)
    return records


def _main_columns(table: Table, context: ReadContext) -> tuple[str, str | None, str | None]:
    worker = table.column(context, "worker")
    predictions = (
        columns.candidates(table.filled, "prediction") if context.options.classifier else []
    )
    label = table.chosen(context, "label") or next(iter(predictions), None)
    label = label or table.column(
        context, "label", [worker, *filter(_prose_in(table), table.filled)]
    )
    item = table.column(context, "item", [worker, label])
    if table.looks_headless() and not (item or worker or label or context.options.no_header):
        raise table.ask_for_header()
    if context.options.question and not context.options.label:
        label = table.find(context.options.question) or label
    if len(table.names) == (2 if context.options.classifier else 3):
        item, worker, label = _by_position(table, context, [item, worker, label])
    if item is None:
        item = _item_by_elimination(table, {worker, label})
    if worker is None and not context.options.classifier and not _is_one_persons(table, context):
        cause = (
            "no column names the annotator. For one model's predictions use --classifier, and "
            "for one column an annotator --layout wide"
        )
        raise table.ask("worker", cause)
    if label and worker and not (context.options.label or context.options.question):
        label = _unless_rivalled(table, item, worker, label)
    return item, worker, label


def _prose_in(table: Table) -> Callable[[str], bool]:
    """A `response` full of sentences is what was judged, not the judgment."""

    def is_prose(name: str) -> bool:
        if columns.plain(name) == "label" or not columns.means(name, "label"):
            return False
        cells = table[name].drop_nulls().head(200)
        return bool(cells.str.len_chars().sum() > 50 * len(cells) and cells.n_unique() > 1)

    return is_prose


def _unless_rivalled(table: Table, item: str, worker: str, label: str) -> str | None:
    """A `label` that never changes within an item may describe it, while another column
    holds the votes. Then both are offered as questions."""
    rivals = [n for n in table.filled if n not in (item, worker, label) and _may_answer(table, n)]
    if columns.plain(label) == "label":
        rivals = [name for name in rivals if looks_like_labels(table[name].head(1000))]
    if not rivals or not table.follows(table[item], label):
        return label
    varying = (n for n in rivals if not table.follows(table[item], n))
    return None if any(not table.follows(table[worker], name) for name in varying) else label


def _may_answer(table: Table, name: str) -> bool:
    known = columns.is_aside(name) or _is_status(name) or columns.roles([name]) - {"label"}
    return not (known or name in table.unnamed or _is_id(name) or _prose_in(table)(name))


def _is_status(name: str) -> bool:
    return bool(re.fullmatch("(assignment|vote|review|approval)?status", columns.plain(name)))


def _is_id(name: str) -> bool:
    return bool(re.search(r"(^|[_ .-])(?i:id)$|[a-z]I[dD]$", name))


def _by_position(table: Table, context: ReadContext, found: list[str | None]) -> list[str | None]:
    """Without a header, the columns that no option names are item, worker, label in order."""
    if not context.options.no_header:
        return found
    spare = iter(name for name in table.names if name not in found)
    wanted = (True, not context.options.classifier, True)
    return [n or (next(spare, None) if w else None) for n, w in zip(found, wanted, strict=True)]


def _item_by_elimination(table: Table, taken: set[str | None]) -> str:
    rest = [n for n in table.names if n not in taken and not columns.is_aside(n)]
    ids = [name for name in rest if _is_id(name)]
    for fitting in (ids, columns.candidates(rest, "content"), rest if None not in taken else []):
        if len(fitting) == 1:
            return fitting[0]
    raise table.ask("item", "no column is known to hold the item")


def _is_one_persons(table: Table, context: ReadContext) -> bool:
    """Among several files, one without a worker column holds the votes of its namesake."""
    if not context.several_files or re.search("gold|truth", stem(table.file), re.IGNORECASE):
        return False
    context.report.notes.append("Files without an annotator column count under their own name.")
    return True


def _question_column(table: Table, item: str, others: list[str]) -> str | None:
    """A column that says which question a row answers, where items have several."""
    name = table.find(*_QUESTION_NAMES)
    return name if name in others and not table.follows(table[item], name) else None


def _content_columns(table: Table, item: str, others: list[str], asserted: bool) -> list[str]:
    """Those named like content, and those that are seen to change with the item alone.

    Content that changes within an item is refused later, unless the user has `asserted` the key.
    """
    others = [name for name in others if not columns.is_aside(name) and name not in table.unnamed]
    repeats = bool(others) and 2 * table[item].n_unique() <= len(table.lines)
    return [
        name
        for name in others
        if (columns.means(name, "content") and (not asserted or table.follows(table[item], name)))
        or (
            repeats
            and not columns.means(name, "worker")
            and table[name].n_unique() > 1
            and table.follows(table[item], name)
        )
    ]


def _answer_columns(
    table: Table, context: ReadContext, others: list[str], fields: list[str]
) -> list[str]:
    """Where no column is named like a label, each that could be one is a question."""
    possible = [name for name in others if _may_answer(table, name)]
    # Annotators who always agree make their answers look like content, so those count too.
    answers = [
        name
        for name in possible
        if name not in fields or columns.means(name, "label") or looks_like_labels(table[name])
    ] or possible
    if not answers and len(table.lines):
        raise table.ask("label", "no column is known to hold the label")
    return answers


def _kinds(table: Table, worker: str | None) -> pl.Series | str | None:
    if name := table.find("kind"):
        kinds = table[name].str.strip_chars().str.to_lowercase()
        if kinds.is_in(["person", "classifier"]).all():
            return kinds
    return "classifier" if columns.plain(worker or "").startswith(("model", "classifier")) else None


def _check_whole_key(table: Table, key: list[str], others: list[str], answers: list[str]) -> None:
    """Where many votes seem repeated, another column may be part of the item's key."""
    others = [n for n in others if n not in (*answers, *table.unnamed) and not columns.is_aside(n)]
    if not others:
        return
    rows = pl.DataFrame([table[name].alias(str(n)) for n, name in enumerate(key)])
    repeats = rows.height - rows.n_unique()
    if repeats < max(2, rows.height / 10):
        return
    for name in others:
        if rows.height - rows.with_columns(other=table[name]).n_unique() < repeats / 4:
            cause = f"{quoted(key[0])} alone does not tell items apart: {quoted(name)} differs too"
            raise table.ask("item", cause, [f"{key[0]}+{name}", name, key[0]])


def _check_not_vote_ids(table: Table, item: str, worker: str, fields: list[str]) -> None:
    """An `id` that differs in every row may number the votes, and not the items."""
    if table.find("id", "uuid") != item or table[item].n_unique() < len(table.lines):
        return
    for name in table.filled:
        if name != worker and (name in fields or _is_id(name)):
            pairs = table.frame(key=table[name], worker=table[worker]).drop("line")
            if table[name].n_unique() < 0.9 * pairs.height < pairs.n_unique():
                cause = f"{quoted(item)} differs in every row, so it may number votes, not items"
                raise table.ask("item", cause, [name, item])


FORMAT = Format("long table", lambda table, context: True, read)
