"""Google Forms, and any table like it: one row an annotator, one column an item."""

import re
from collections import Counter

import polars as pl

from aggregator.formats import columns
from aggregator.formats.labels import class_key
from aggregator.formats.platforms.export_columns import chosen_or
from aggregator.formats.problems import listed
from aggregator.formats.records import SEVERAL_LABELS, Format, ReadContext, Records
from aggregator.formats.table import Table
from aggregator.formats.wide import Vocabularies, vocabularies

_MOMENT = r"^\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4}\D.*\d[:.]\d\d"
_ADDRESS = r"^[^@\s]+@[^@\s]+$"
# A quiz's marks, who answered, and the columns of Microsoft Forms.
_NO_ITEM = re.compile(
    r"timestamp|(total )?score|.* \[(score|feedback)\]|(what is )?(your )?(full |first |last )?"
    r"name\??|e-?mail( address)?|username|id|(start|completion|last modified) time|total points",
    re.IGNORECASE | re.DOTALL,
)
_QUALTRICS_OWN = re.compile(
    r"(Start|End|Recorded)Date|Status|IPAddress|Progress|Duration.*|Finished|ResponseI[dD]"
    r"|(Recipient|Location|External|Q_).*|DistributionChannel|UserLanguage|.*_(TEXT|DO.*)"
)
# Questions to the respondent. The first kind is no item, whatever its answers.
_PLAINLY_PERSONAL = re.compile(
    r"(?i)(i|do you) consent\b|consent$|how (confident|sure|certain) (are|were) you\b[^\[\d]*$"
)
_PERSONAL = re.compile(r"(?i).*\byour?\b.*\?$|i (agree|confirm|understand|have read|am)\b")


def _is_stamped(table: Table) -> bool:
    """The first column's name depends on the form's language, but it always holds moments."""
    if table.find("Start time") and table.find("Completion time"):
        return True
    first = table[table.names[0]].head(20)
    return bool(table.find("Timestamp") or (first.count() and first.str.contains(_MOMENT).all()))


def _is_by_rows(table: Table, context: ReadContext) -> bool:
    """Whether nothing names a column of items or of labels, as a long table would."""
    if context.options.layout == "long" or context.options.item or context.options.label:
        return False
    names = [name for name in table.names if not _NO_ITEM.fullmatch(name)]
    if context.options.classifier or "label" in columns.roles(names):
        return False
    named = [name for name in names if columns.roles([name]) & {"item", "content"}]
    named += filter(None, [table.find("id")] if table.names[0].casefold() != "id" else [])
    if not named:
        return True
    # A question may be titled `Image`. Its answers then are those of other questions.
    words = vocabularies(table, [*names, *named])
    holders = Counter(word for own in words.values() for word in own)
    return all(holders[w] > 1 and not w.isdigit() for name in named for w in words[name])


def recognises_form(table: Table, context: ReadContext) -> bool:
    # Someone may answer a form twice, but in a long table each annotator has many rows.
    workers = filter(
        None, [table.chosen(context, "worker"), *columns.candidates(table.filled, "worker")]
    )
    long = any(
        2 * table[n].n_unique() < table[n].count() for n in workers if not _NO_ITEM.fullmatch(n)
    )
    if long or not (_is_stamped(table) and _is_by_rows(table, context)):
        return False
    return context.options.layout == "wide" or not _is_sent_for_each_item(table)


def _is_sent_for_each_item(table: Table) -> bool:
    """A short form that people send again and again, in which one question names the item."""
    people = _addresses(table)
    names = [n for n in table.filled[1:] if n != people and not _NO_ITEM.fullmatch(n)]
    if not 2 <= len(names) <= 4 or len(table.lines) < 6:
        return False
    if people and 2 * table[people].n_unique() > len(table.lines):
        return False
    words = vocabularies(table, [name for name in names if not columns.is_remark(name)])
    holders = Counter(word for own in words.values() for word in own)
    return len(words) > 1 and max(holders.values()) == 1 and max(map(len, words.values())) > 2


def _addresses(table: Table) -> str | None:
    return next((name for name in table.filled if table[name].str.contains(_ADDRESS).all()), None)


def recognises_table(table: Table, context: ReadContext) -> bool:
    first = table[table.names[0]]
    named = table.chosen(context, "worker") == first.name or columns.means(first.name, "worker")
    if not named or len(table.names) < 3 or table.find("id") or not _is_by_rows(table, context):
        return False
    words = vocabularies(table, table.filled)
    own = words.pop(first.name, Counter())
    return first.n_unique() == len(first) and not any(own & other for other in words.values())


def read(table: Table, context: ReadContext) -> Records:
    stamped = _is_stamped(table)
    worker = table.chosen(context, "worker")
    worker = worker or (_addresses(table) if stamped else table.names[0])
    if stamped and not worker:
        worker = next(iter(columns.candidates(table.filled, "worker")), None)
        worker = None if worker and (table[worker] == "anonymous").all() else worker
    workers = table.get(worker or "").fill_null(table.row_numbers())
    context.report.roles.update(item="one column each", worker=worker or "the row number")
    names = table.names if table.find("Timestamp") else table.names[1:]
    names = [name for name in names if name != worker and not _NO_ITEM.fullmatch(name)]
    return _by_columns(table, context, names, workers, stamped, numbered=worker is None)


def _by_columns(
    table: Table,
    context: ReadContext,
    names: list[str],
    workers: pl.Series,
    titled: bool,
    *,
    numbered: bool,
) -> Records:
    aside = _not_items(table, names)
    if aside:
        context.report.notes.append(f"Not read as items: {listed(aside)}.")
    names = [name for name in names if name not in aside]
    votes = table.melted(names, "item", worker=workers)
    items = pl.DataFrame({"item": names}, {"item": pl.String}).with_columns(line=1)
    return Records(
        _with_checkbox_faults(votes),
        items=items,
        content=items.with_columns(field=pl.lit("text"), value="item") if titled else items.clear(),
        numbered_workers=numbered,
    )


def _not_items(table: Table, names: list[str]) -> list[str]:
    """Questions about the respondent: their answers are given to no other question."""
    words = vocabularies(table, names)
    if len(names) > 1 and [_is_score(table[name]) for name in names[:2]] == [True, False]:
        return [names[0], *_not_items(table, names[1:])]
    if personal := _personal(words):
        return [*personal, *_not_items(table, [name for name in names if name not in personal])]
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


def _personal(words: Vocabularies) -> list[str]:
    """Those that address the respondent, unless the items do so too."""
    asking = [name for name in words if _PLAINLY_PERSONAL.match(name) or _PERSONAL.match(name)]
    others = [own for name, own in words.items() if name not in asking]
    if len(others) < len(asking):
        return [name for name in asking if "consent" in name.lower().split()[:3]]
    classes = set().union(*others)
    return [n for n in asking if _PLAINLY_PERSONAL.match(n) or classes.isdisjoint(words[n])]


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


def recognises_qualtrics(table: Table, context: ReadContext) -> bool:
    """Below its header stands a row of the questions' texts, and often one of import ids."""
    return bool(table.find("ResponseId")) and table.get("StartDate").first() == "Start Date"


def read_qualtrics(table: Table, context: ReadContext) -> Records:
    names = [name for name in table.names if not _QUALTRICS_OWN.fullmatch(name)]
    texts = {name: table[name][0] or name for name in names}
    table = table.where(table.get("StartDate").str.contains(r"^\d").fill_null(False))
    trial = table.get("Status").is_in(["Survey Preview", "Survey Test", "Spam", "1", "2", "8"])
    context.report.dropped["previews, tests and spam"] += int(trial.sum())
    table = table.where(~trial.fill_null(False))
    workers = chosen_or(table, context, "worker", "ResponseId")
    context.report.roles["item"] = "one column each"
    names = [name for name in names if name != workers.name]
    personal = _personal({texts[n]: own for n, own in vocabularies(table, names).items()})
    if personal:
        context.report.notes.append(f"Not read as items: {listed(personal)}.")
    names = [name for name in names if texts[name] not in personal]
    records = _by_columns(table, context, names, workers, True, numbered=False)
    records.content = records.content.with_columns(pl.col("value").replace(texts))
    return records


QUALTRICS = Format("Qualtrics", recognises_qualtrics, read_qualtrics)
FORM = Format("Google Forms", recognises_form, read)
TABLE = Format("table with one row an annotator", recognises_table, read)
