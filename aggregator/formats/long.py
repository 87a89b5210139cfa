"""A table with one row a vote. Without a worker column it is one model's, or one person's."""

import re

import polars as pl

from aggregator.formats import columns, json_values
from aggregator.formats.problems import listed, quoted, stem
from aggregator.formats.records import VOTES, Format, Job, Records, stacked
from aggregator.formats.table import Table, as_numbers, looks_like_labels

_QUESTION_NAMES = ("question", "question_id", "question_name", "aspect", "criterion", "dimension")


def read(table: Table, job: Job) -> Records:
    item, worker, label = _main_columns(table, job)
    gold = next(iter(columns.candidates(set(table.filled) - {item, worker, label}, "gold")), None)
    others = [name for name in table.filled if name not in (item, worker, label, gold)]
    workers = table[worker] if worker else job.options.classifier or stem(table.file)
    question = _question_column(table, item, others)
    others = [name for name in others if name != question]
    fields = _content_columns(table, item, others, bool(job.options.item))
    answers = [label] if label else _answer_columns(table, job, others, fields)
    fields = [name for name in fields if name not in answers]
    _check_key(table, job, item, fields)
    if unused := [name for name in others if name not in (*fields, *answers) and not table.own]:
        job.report.notes.append(f"Neither labels nor content: {listed(unused)}.")

    job.report.roles.update(item=item, **({"worker": worker} if worker else {}))
    if len(answers) == 1:
        job.report.roles["label"] = answers[0]
    seconds = table.get(*columns.candidates(others, "seconds"))
    questions = table[question] if question else None
    votes = table.frame(
        item=table[item], worker=workers, kind=_kinds(table, worker), seconds=as_numbers(seconds)
    )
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


def _main_columns(table: Table, job: Job) -> tuple[str, str | None, str | None]:
    worker = table.column(job, "worker")
    label = table.column(job, "label", [worker])
    item = table.column(job, "item", [worker, label])
    if table.looks_headless() and not (item or worker or label or job.options.no_header):
        raise table.ask_for_header()
    if job.options.question and not job.options.label:
        label = table.find(job.options.question) or label
    if len(table.names) == (2 if job.options.classifier else 3):
        item, worker, label = _by_position(table, job, [item, worker, label])
    if item is None:
        item = _item_by_elimination(table, {worker, label})
    if worker is None and not job.options.classifier and not _is_one_persons(table, job):
        cause = "no column names the annotator. If these are one model's predictions, name it "
        raise table.ask("worker", cause + "with --classifier; otherwise say which column it is")
    return item, worker, label


def _by_position(table: Table, job: Job, found: list[str | None]) -> list[str | None]:
    """Without a header, the columns that no option names are item, worker, label in order."""
    if not job.options.no_header:
        return found
    spare = iter(name for name in table.names if name not in found)
    wanted = (True, not job.options.classifier, True)
    return [n or (next(spare, None) if w else None) for n, w in zip(found, wanted, strict=True)]


def _item_by_elimination(table: Table, taken: set[str | None]) -> str:
    rest = [n for n in table.names if n not in taken and not columns.is_aside(n)]
    ids = [name for name in rest if re.search(r"[_ .-](?i:id)$|[a-z]I[dD]$", name)]
    for fitting in (ids, columns.candidates(rest, "content"), rest if None not in taken else []):
        if len(fitting) == 1:
            return fitting[0]
    raise table.ask("item", "no column is known to hold the item")


def _is_one_persons(table: Table, job: Job) -> bool:
    """Among several files, one without a worker column holds the votes of its namesake."""
    if not job.several_files or re.search("gold|truth", stem(table.file), re.IGNORECASE):
        return False
    job.report.notes.append("Files without an annotator column count under their own name.")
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
            and not columns.roles([name]) & {"worker", "label"}
            and table[name].n_unique() > 1
            and table.follows(table[item], name)
        )
    ]


def _answer_columns(table: Table, job: Job, others: list[str], fields: list[str]) -> list[str]:
    """Where no column is named like a label, each that could be one is a question."""
    possible = [
        name
        for name in others
        if not (columns.is_aside(name) or columns.means(name, "content") or columns.roles([name]))
        and name not in table.unnamed
    ]
    # Annotators who always agree make their answers look like content, so those count too.
    answers = [n for n in possible if n not in fields or looks_like_labels(table[n])] or possible
    if not answers and len(table.lines):
        raise table.ask("label", "no column is known to hold the label")
    return answers


def _kinds(table: Table, worker: str | None) -> pl.Series | str | None:
    if name := table.find("kind"):
        kinds = table[name].str.strip_chars().str.to_lowercase()
        if kinds.is_in(["person", "classifier"]).all():
            return kinds
    return "classifier" if columns.plain(worker or "").startswith(("model", "classifier")) else None


def _check_key(table: Table, job: Job, item: str, fields: list[str]) -> None:
    """An `id` that differs in every row may number the votes, and not the items."""
    if job.options.item or job.options.classifier or table.find("id", "uuid") != item:
        return
    worker = table.column(job, "worker")
    if worker is None or table[item].n_unique() < len(table.lines):
        return
    for name in table.filled:
        if name != worker and (name in fields or columns.plain(name).endswith("id")):
            pairs = table.frame(key=table[name], worker=table[worker]).drop("line")
            if table[name].n_unique() < 0.9 * pairs.height < pairs.n_unique():
                cause = f"{quoted(item)} differs in every row, so it may number votes, not items"
                raise table.ask("item", cause, [name, item])


FORMAT = Format("long table", lambda table, job: True, read)
