"""A table with one row an item and one column an annotator."""

import re
from collections import Counter
from itertools import takewhile

import polars as pl

from aggregator.formats import columns
from aggregator.formats.answer_columns import key_columns
from aggregator.formats.giveaways import results_among, withheld
from aggregator.formats.labels import class_key
from aggregator.formats.problems import Ambiguous, listed, quoted, refusal
from aggregator.formats.records import Format, ReadContext, Records
from aggregator.formats.table import Table, as_numbers, looks_like_labels

Vocabularies = dict[str, Counter[str]]
_SUMMARY = (
    r"(?i)^((grand |sub)?totals?|sum(me)?|gesamt|average|avg|mean|median|count|std(ev)?|min|max"
    r"|accuracy|agreement|kappa)\b"
)


def recognises(table: Table, context: ReadContext) -> bool:
    options = context.options
    if options.layout or options.classifier or options.worker or options.label:
        return options.layout == "wide"
    if options.no_header:
        return len(table.names) > 3
    workers = columns.candidates(table.names, "worker")
    if workers and columns.candidates(table.names, "label"):
        return False
    item = _key(table, context)
    if workers and _repeats(table, item):
        return False
    groups = _groups(_of_people(table, item))
    if any(name in group for name in key_columns(table, context) for group in groups):
        return False
    # An `expert` or a `model` may be one of the annotators.
    return bool(groups) and all(any(name in group for group in groups) for name in workers)


def read(table: Table, context: ReadContext) -> Records:
    if results_among(table.names) and not context.options.layout:
        cause = "this export holds final labels, not votes. Import it as items or as gold labels"
        raise refusal(table.file, None, cause)
    item = _key(table, context)
    table = _without_footer(table, item, context)
    words = _of_people(table, item)
    groups = _groups(words) or [list(words)]
    if not context.options.layout:
        _check_plainly_wide(table, item, groups)
    if len(groups) == 1:
        groups = [_with_namesakes(groups[0], words)]
    voters = {name for group in groups for name in group}
    keys = table[item] if item else table.row_numbers()
    votes = pl.concat(
        table.melted(group, "worker", item=keys).with_columns(
            question=pl.lit(_shared_name(group) if len(groups) > 1 else None, pl.String)
        )
        for group in groups
    )
    rest = [name for name in table.filled if name not in voters]
    fields = _content_columns(table, item, voters, context)
    context.report.roles.update(item=item or "the row number", worker="one column each")
    context.report.notes.append(f"Read as annotators: {listed([n for n in words if n in voters])}.")
    if others := [name for name in rest if name != item]:
        context.report.notes.append(f"Not read as annotators: {listed(others)}.")
    fields += [name for name in rest if context.gold_key_of(name) and name not in fields]
    records = Records(
        votes,
        content=table.content(keys, {name: name for name in fields}),
        numbered_items=item is None,
        numbered_workers=voters <= table.unnamed,
    )
    if gold := table.column(context, "gold", [item]):
        records.gold = table.frame(item=keys, label=table[gold])
    return records


def _without_footer(table: Table, item: str | None, context: ReadContext) -> Table:
    """Rows such as `Total,12,12` at the end. An item called `total` has the others' labels."""
    keys = table[item or table.names[0]]
    named = takewhile(bool, keys.tail(10).str.contains(_SUMMARY).reverse())
    end = len(keys) - len(list(named))
    if end in (0, len(keys)):
        return table
    cells = [table[name] for name in _possible(table, item)]
    above = {cell for column in cells for cell in column[:end].unique()}
    below = {cell for column in cells for cell in column[end:].drop_nulls()}
    figures = any(re.search(r"\d", cell) for cell in below - above)
    if not figures and as_numbers(keys[:end]).has_nulls():
        return table
    context.report.dropped["rows of totals below the table"] += len(keys) - end
    return table.where(table.lines < table.lines[end])


def _content_columns(
    table: Table, item: str | None, voters: set[str], context: ReadContext
) -> list[str]:
    """Codes among or after the annotators' columns may be votes, and are not shown to anyone."""
    first = next((n for n, name in enumerate(table.filled) if name in voters), len(table.filled))
    fields = []
    for place, name in enumerate(table.filled):
        if name in voters or name in table.unnamed or columns.is_aside(name):
            continue
        cells = table[name].drop_nulls()
        if columns.means(name, "content"):
            fields.append(name)
        elif name != item:
            repeats = 2 * cells.n_unique() <= len(cells) or columns.is_derived(name)
            if place > first and repeats and looks_like_labels(cells):
                context.report.dropped[withheld(name)] += len(cells)
            else:
                fields.append(name)
    return fields


def _of_people(table: Table, item: str | None) -> Vocabularies:
    """The columns that may be annotators. `result` is none, but `ann_result, bob_result` are."""
    words = vocabularies(table, _possible(table, item))
    people = {name: own for name, own in words.items() if not columns.is_derived(name)}
    if len(people) == len(words) or _groups(people):
        return people
    derived = {name: own for name, own in words.items() if name not in people}
    return derived if _groups(derived) else people


def vocabularies(table: Table, names: list[str]) -> Vocabularies:
    """How often each column holds each class, judged by its first cells."""
    found: Vocabularies = {}
    for name in names:
        found[name] = Counter()
        for cell, count in Counter(table[name].drop_nulls().head(500).to_list()).items():
            found[name][class_key(cell)] += count
    return found


def _key(table: Table, context: ReadContext) -> str | None:
    """The item column: a named one, else the first, unless that holds votes like the others."""
    if item := table.column(context, "item"):
        return item
    first = next((name for name in table.filled if not columns.is_aside(name)), None)
    if first is None or table[first].n_unique() == len(table.lines) > 5:
        return first
    own, *others = vocabularies(table, [first, *_possible(table, first)]).values()
    shared = sum(n for word, n in own.items() if any(word in other for other in others))
    return None if 2 * shared > own.total() else first


def _repeats(table: Table, item: str | None) -> bool:
    return item is not None and table[item].n_unique() < 0.8 * table[item].count()


def _possible(table: Table, item: str | None) -> list[str]:
    return [
        name
        for name in table.filled
        if name != item
        and not columns.is_aside(name)
        and not any(columns.means(name, role) for role in ("content", "item"))
        and not (name in table.unnamed and len(table.unnamed) < len(table.names) - 1)
    ]


def _groups(words: Vocabularies) -> list[list[str]]:
    """Sets of columns that draw on the same labels. Each set is one question's annotators."""
    words = {name: own for name, own in words.items() if not _is_prose(own)}
    holders = Counter(word for own in words.values() for word in own)
    groups: list[tuple[set[str], list[str]]] = []
    for name, own in words.items():
        shared = {word for word in own if holders[word] > 1}
        if 4 * sum(own[word] for word in shared) < own.total():
            continue
        touching = [group for group in groups if group[0] & shared] or [(set(), [])]
        groups = [group for group in groups if not group[0] & shared] + touching[:1]
        for labels, names in [*touching[1:], (shared, [name])]:
            touching[0][0].update(labels)
            touching[0][1].extend(names)
    return [names for _, names in groups if len(names) > 1]


def _is_prose(words: Counter[str]) -> bool:
    return len(words) > 0.8 * words.total() and sum(map(len, words)) > 40 * len(words)


def _with_namesakes(group: list[str], words: Vocabularies) -> list[str]:
    """`rater 3` votes like `rater 1` and `rater 2`, even with labels that nobody else gave."""
    shapes = {re.sub(r"\d+", "", name) for name in group}
    members = set(group)
    return [name for name in words if name in members or re.sub(r"\d+", "", name) in shapes]


def _shared_name(group: list[str]) -> str:
    """The words that all these names have, such as `topic` in `ann_topic` and `bob_topic`."""
    first, *others = (re.findall(r"[^\W\d_]+", name) for name in group)
    return " ".join(word for word in first if all(word in other for other in others)) or group[0]


def _check_plainly_wide(table: Table, item: str | None, groups: list[list[str]]) -> None:
    names = [name for group in groups for name in group]
    titled = item is not None and (item in table.unnamed or columns.roles([item]))
    if not titled and table.looks_headless():
        raise table.ask_for_header()
    cause = None
    parts = [re.split(r"[_.:-]", name, maxsplit=1) for name in names]
    starts, ends = ({part[end] for part in parts} for end in (0, -1))
    labels = columns.candidates(names, "label")
    codes = item is None and len(names) == 3 and not as_numbers(table[names[0]]).has_nulls()
    if codes or _repeats(table, item):
        cause = f"{quoted(item or names[0])} repeats, and no columns are named worker and label"
    elif labels and not all(columns.plain(n).startswith(columns.plain(labels[0])) for n in names):
        cause = f"{quoted(labels[0])} could be the only label, or one annotator among others"
    elif (
        len(groups) == 1
        and min(len(starts), len(ends)) > 1
        and len(starts) * len(ends) == len(names)
    ):
        cause = f"{listed(names)} could be several questions for each annotator"
    elif _are_tallies(table, names):
        cause = f"{listed(names)} look like each class's count or probability, not like votes"
    if cause:
        advice = "If each column is an annotator, use --layout wide; else name --worker and --label"
        message = f"{table.file}: {cause}. {advice}."
        raise Ambiguous(message, "layout", ("long", "wide"), table.names)


def _are_tallies(table: Table, names: list[str]) -> bool:
    """Whether every row adds up to the same number."""
    numbers = pl.DataFrame([as_numbers(table[name].head(200)) for name in names])
    if numbers.height < 4 or any(column.has_nulls() for column in numbers):
        return False
    return numbers.sum_horizontal().round(1).n_unique() == 1


FORMAT = Format("wide table", recognises, read)
