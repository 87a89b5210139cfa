"""A table with one row a vote. Without a worker column it is one model's, or one person's."""

import re

import polars as pl

from aggregator.formats import answer_columns, columns, json_values
from aggregator.formats.answer_columns import is_id, is_prose, is_site_votes, is_status
from aggregator.formats.platforms.export_columns import reason
from aggregator.formats.problems import listed, quoted, stem
from aggregator.formats.questions import offer_questions
from aggregator.formats.records import REJECTED_VOTES, VOTES, Format, ReadContext, Records, stacked
from aggregator.formats.table import Table, as_numbers


def read(table: Table, context: ReadContext) -> Records:
    options = context.options
    keyed = answer_columns.key_columns(table, context)
    item, worker, label = _main_columns(table, context, keyed)
    rest = [name for name in table.filled if name not in (item, worker, *keyed)]
    question = answer_columns.question_column(table, context, item, [n for n in rest if n != label])
    answers, named = _known_answers(table, context, item, label, keyed, bool(question))
    question = None if named else question
    golden = [name for name in rest if name not in answers and context.gold_key_of(name)]
    rest = [name for name in rest if name not in (*answers, *golden, question)]
    gold = next(iter(columns.candidates(rest, "gold")), None)
    others = [name for name in rest if name != gold]
    fields = _content_columns(table, item, others, bool(options.item))
    reads_all = context.for_project and not (options.question or options.label or question)
    if not answers:
        answers, named = answer_columns.possible_answers(table, others, fields), True
        if reads_all and worker and len(answers) > 1:
            offer_questions(answers, context)
            answers = answer_columns.without_attributes(table, context, answers, item, worker)
    fields = [name for name in fields if name not in answers]
    if worker and not options.item:
        _check_not_vote_ids(table, item, worker, fields)
        _check_whole_key(table, [item, worker, *filter(None, [question])], others, answers)
    if reads_all and worker and (keyed if named else not context.questions):
        answers += answer_columns.further_answers(table, others, item, worker)
        named = named or len(answers) > 1
    others = [name for name in others if name not in answers]
    timings = columns.candidates(others, "seconds")
    used = (*fields, *answers, *timings)
    if unused := [name for name in others if name not in used and not table.own]:
        context.report.notes.append(f"Neither labels nor content: {listed(unused)}.")

    context.report.roles.update(item=item, **({"worker": worker} if worker else {}))
    if len(answers) == 1:
        context.report.roles["label"] = answers[0]
    votes = table.frame(
        item=table[item],
        worker=table[worker] if worker else options.classifier or stem(table.file),
        kind=_kinds(table, worker),
        seconds=as_numbers(table.get(*timings)),
    )
    if status := next(filter(is_status, (*others, *table.hidden)), None):
        rejected = table[status].str.to_lowercase() == "rejected"
        votes = votes.with_columns(skip=reason(rejected, REJECTED_VOTES))
    questions = table[question] if question else None
    each = [
        votes.with_columns(**_labels(table, name), question=pl.lit(name if named else questions))
        for name in answers
    ]
    if columns.means(item, "content"):
        fields.insert(0, item)
    records = Records(
        each[0] if len(each) == 1 else stacked(each, VOTES),
        content=table.content(table[item], {name: name for name in (*fields, *golden)}),
        declared_questions=is_site_votes(table),
    )
    if gold:
        records.gold = table.frame(item=table[item], label=table[gold], question=questions)
    return records


def _known_answers(
    table: Table,
    context: ReadContext,
    item: str,
    label: str | None,
    keyed: list[str],
    by_rows: bool,
) -> tuple[list[str], bool]:
    """The columns whose names say that they hold answers, and whether those are their questions'
    names. They are not where the question goes `by_rows`."""
    options = context.options
    if keyed and not options.label and not (label and by_rows):
        answers, named = answer_columns.keyed_answers(table, context, item, label, keyed)
        return answers, named and (len(answers) > 1 or not by_rows)
    if label is None:
        return [], False
    named = label == table.find(options.question) if options.question else label in keyed
    return [label], named and context.takes_several and not by_rows


def _labels(table: Table, name: str) -> dict[str, pl.Series]:
    return {"label": table[name]} if table.own else json_values.answers(table[name])


def _main_columns(
    table: Table, context: ReadContext, keyed: list[str]
) -> tuple[str, str | None, str | None]:
    """The item, the worker and the label, apart from the columns named as questions' keys."""
    options = context.options
    worker = table.column(context, "worker", keyed)
    predictions = columns.candidates(table.filled, "prediction") if options.classifier else []
    label = table.chosen(context, "label") or next(iter(predictions), None)
    taken = [worker, *keyed, *(name for name in table.filled if is_prose(table, name))]
    if keyed and not label:
        fitting = columns.candidates([n for n in table.filled if n not in taken], "label")
        label = fitting[0] if len(fitting) == 1 else None
    elif not label:
        label = table.column(context, "label", taken)
    item = table.column(context, "item", [worker, label, *keyed])
    if table.looks_headless() and not (item or worker or label or keyed or options.no_header):
        raise table.ask_for_header()
    if options.question and not (options.label or is_site_votes(table)):
        label = table.find(options.question) or label
    if len(table.names) == (2 if context.options.classifier else 3):
        item, worker, label = _by_position(table, context, [item, worker, label])
    if item is None:
        item = _item_by_elimination(table, {worker, label or next(iter(keyed), None), *keyed})
    if worker is None and not context.options.classifier and not _is_one_persons(table, context):
        cause = (
            "no column names the annotator. For one model's predictions use --classifier, and "
            "for one column an annotator --layout wide"
        )
        raise table.ask("worker", cause)
    if label and worker and not (options.label or options.question or keyed):
        label = None if answer_columns.is_rivalled(table, item, worker, label) else label
    return item, worker, label


def _by_position(table: Table, context: ReadContext, found: list[str | None]) -> list[str | None]:
    """Without a header, the columns that no option names are item, worker, label in order."""
    if not context.options.no_header:
        return found
    spare = iter(name for name in table.names if name not in found)
    wanted = (True, not context.options.classifier, True)
    return [n or (next(spare, None) if w else None) for n, w in zip(found, wanted, strict=True)]


def _item_by_elimination(table: Table, taken: set[str | None]) -> str:
    rest = [n for n in table.names if n not in taken and not columns.is_aside(n)]
    ids = [name for name in rest if is_id(name)]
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
        if name != worker and (name in fields or is_id(name)):
            pairs = table.frame(key=table[name], worker=table[worker]).drop("line")
            if table[name].n_unique() < 0.9 * pairs.height < pairs.n_unique():
                cause = f"{quoted(item)} differs in every row, so it may number votes, not items"
                raise table.ask("item", cause, [name, item])


FORMAT = Format("long table", lambda table, context: True, read)
