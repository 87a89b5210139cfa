"""Google Forms, and any table like it: one row an annotator, one column an item."""

import re
from collections import Counter

import polars as pl

from aggregator.formats import columns
from aggregator.formats.labels import class_key
from aggregator.formats.problems import listed
from aggregator.formats.records import SEVERAL_LABELS, Format, Job, Records
from aggregator.formats.table import Table
from aggregator.formats.wide import vocabularies

_MOMENT = r"^\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4}\D.*\d[:.]\d\d"
_ADDRESS = r"^[^@\s]+@[^@\s]+$"
# A quiz's marks, who answered, and the columns of Microsoft Forms.
_NO_ITEM = re.compile(
    r"timestamp|(total )?score|.* \[(score|feedback)\]|(what is )?(your )?(full |first |last )?"
    r"name\??|e-?mail( address)?|username|id|(start|completion|last modified) time|total points",
    re.IGNORECASE | re.DOTALL,
)


def _is_stamped(table: Table) -> bool:
    """The first column's name depends on the form's language, but it always holds moments."""
    if table.find("Start time") and table.find("Completion time"):
        return True
    first = table[table.names[0]].head(20)
    return bool(table.find("Timestamp") or (first.count() and first.str.contains(_MOMENT).all()))


def _is_by_rows(table: Table, job: Job) -> bool:
    """Whether nothing names a column of items or of labels, as a long table would."""
    if job.options.layout == "long" or job.options.item or job.options.label:
        return False
    names = [name for name in table.names if not _NO_ITEM.fullmatch(name)]
    if job.options.classifier or "label" in columns.roles(names):
        return False
    named = [name for name in names if columns.roles([name]) & {"item", "content"}]
    named += filter(None, [table.find("id")] if table.names[0].casefold() != "id" else [])
    if not named:
        return True
    # A question may be titled `Image`. Its answers then are those of other questions.
    words = vocabularies(table, [*names, *named])
    holders = Counter(word for own in words.values() for word in own)
    return all(holders[w] > 1 and not w.isdigit() for name in named for w in words[name])


def recognises_form(table: Table, job: Job) -> bool:
    # Someone may answer a form twice, but in a long table each annotator has many rows.
    workers = filter(
        None, [table.chosen(job, "worker"), *columns.candidates(table.filled, "worker")]
    )
    long = any(
        2 * table[n].n_unique() < table[n].count() for n in workers if not _NO_ITEM.fullmatch(n)
    )
    return _is_stamped(table) and _is_by_rows(table, job) and not long


def recognises_table(table: Table, job: Job) -> bool:
    first = table[table.names[0]]
    named = table.chosen(job, "worker") == first.name or columns.means(first.name, "worker")
    if not named or len(table.names) < 3 or table.find("id") or not _is_by_rows(table, job):
        return False
    words = vocabularies(table, table.filled)
    own = words.pop(first.name, Counter())
    return first.n_unique() == len(first) and not any(own & other for other in words.values())


def read(table: Table, job: Job) -> Records:
    stamped = _is_stamped(table)
    addresses = (name for name in table.filled if table[name].str.contains(_ADDRESS).all())
    worker = table.chosen(job, "worker")
    worker = worker or (next(addresses, None) if stamped else table.names[0])
    if stamped and not worker:
        worker = next(iter(columns.candidates(table.filled, "worker")), None)
        worker = None if worker and (table[worker] == "anonymous").all() else worker
    workers = table.get(worker or "").fill_null(table.row_numbers())
    job.report.roles.update(item="one column each", worker=worker or "the row number")
    names = table.names if table.find("Timestamp") else table.names[1:]
    names = [name for name in names if name != worker and not _NO_ITEM.fullmatch(name)]
    aside = _not_items(table, names)
    if aside:
        job.report.notes.append(f"Not read as items: {listed(aside)}.")
    names = [name for name in names if name not in aside]
    votes = table.melted(names, "item", worker=workers)
    items = pl.DataFrame({"item": names}, {"item": pl.String}).with_columns(line=1)
    return Records(
        _with_checkbox_faults(votes),
        items=items,
        content=items.with_columns(field=pl.lit("text"), value="item")
        if stamped
        else items.clear(),
        numbered_workers=worker is None,
    )


def _not_items(table: Table, names: list[str]) -> list[str]:
    """Questions about the respondent: their answers are given to no other question."""
    words = vocabularies(table, names)
    if len(names) > 1 and [_is_score(table[name]) for name in names[:2]] == [True, False]:
        return [names[0], *_not_items(table, names[1:])]
    holders = Counter(word for own in words.values() for word in own)
    alone = [n for n, own in words.items() if all(holders[word] == 1 for word in own)]
    remarks = [name for name in alone if columns.is_remark(name)]
    if 2 * (len(alone) - len(remarks)) > len(names) - len(remarks):
        return remarks
    shared = {word for word, count in holders.items() if count > 1}
    # With few classes in all, several answers that no other item has mean another question.
    few = len(shared) <= max(2, len(names) // 2)
    return [
        name
        for name in alone
        if columns.is_remark(name)
        or len(words[name]) > (1 if few else max(2, words[name].total() // 2))
        or (len(words[name]) == 1 == words[name].total() and len(next(iter(words[name]))) > 30)
    ]


def _is_score(cells: pl.Series) -> bool:
    return bool(cells.count() and cells.str.contains(r"^[0-9.,]+ / [0-9]+$").all())


def _with_checkbox_faults(votes: pl.DataFrame) -> pl.DataFrame:
    """Checkboxes give a cell such as `cat;dog` or `cat, dog`, whose parts are labels too."""
    labels = votes["label"].unique().to_list()
    known = set(map(class_key, labels))
    split = {label: re.split(r";|, ", label) for label in labels}
    several = [k for k, v in split.items() if len(v) > 1 and known.issuperset(map(class_key, v))]
    joined = pl.col("label").is_in(pl.Series(several, dtype=pl.String).implode())
    return votes.with_columns(fault=pl.when(joined).then(pl.lit(SEVERAL_LABELS)))


FORM = Format("Google Forms", recognises_form, read)
TABLE = Format("table with one row an annotator", recognises_table, read)
