"""Columns that are kept as hidden fields. The formats read a table as if it lacked them."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace

import polars as pl

from aggregator.errors import InputError
from aggregator.formats import columns
from aggregator.formats.answer_columns import QUESTION_NAMES
from aggregator.formats.grid import own_header
from aggregator.formats.item_tables import plain_key
from aggregator.formats.problems import quoted, refusal
from aggregator.formats.records import CONTENT, VOTES, WORKER_FIELDS, ReadContext, Records, stacked
from aggregator.formats.table import Table

Reader = Callable[[Table, ReadContext], Records]
_INPUTS = ("input.", "input:")
_KEYS = {key: VOTES[key] for key in ("item", "worker", "line")}
_ROLES = ("item", "worker", "label", "gold")


def read_with_hidden(table: Table, context: ReadContext, read: Reader) -> Records:
    """What `read` finds in the other columns, with the hidden ones as fields."""
    hidden = _hidden_columns(table, context)
    if not hidden:
        return read(table, context)
    lines = table.lines
    if shares_lines := lines.n_unique() < len(lines):  # as JSON records can
        table = replace(table, lines=pl.int_range(len(lines), eager=True) + 1)
    # A platform's inputs are content anyway, and may make up the item's key.
    aside = [name for name in hidden if not name.casefold().startswith(_INPUTS)]
    found, used = _read_without(table, aside, context, read)
    present = set(found.content.get_column("field", default=pl.Series()).unique())
    for name, field in hidden.items():
        if name not in used and (name in aside or columns.bare(name) not in present):
            found = _with_field(found, table, name, field, context)
    if shares_lines:
        restored = pl.col("line").replace(table.lines, lines)
        frames = {k: f.with_columns(restored) for k, f in found.frames().items() if "line" in f}
        found = found.with_frames(frames)
    return found


def _hidden_columns(table: Table, context: ReadContext) -> dict[str, str]:
    """The field that each column becomes. `Input.rating` comes before `Answer.rating`."""
    if not context.options.hidden or context.kind == "annotators":
        return {}
    names = [name for name in table.filled if context.hidden_name(name)]
    names.sort(key=lambda name: (columns.bare(name) != name, not name.lower().startswith(_INPUTS)))
    first = {context.hidden_name(name) or name: name for name in reversed(names)}
    needed = _needed(table, context) if names else set()
    return {name: field for field, name in reversed(first.items()) if name not in needed}


def _needed(table: Table, context: ReadContext) -> set[str | None]:
    """The columns without which the table could be read, but wrongly."""
    needed = {table.chosen(context, role) for role in ("item", "worker", "label")}
    if context.kind == "items":
        return {*needed, plain_key(table, context)}

    def best(role: str) -> str | None:
        fitting = columns.candidates(table.filled, role)
        return table.chosen(context, role) or min(
            fitting, key=lambda name: bool(context.hidden_name(name)), default=None
        )

    item, worker, label = best("item"), best("worker"), best("label")
    first = table.filled[0]
    needed |= {item, *own_header(table.names)}
    asked = context.options.question
    for name in table.filled:
        if context.key_of(columns.bare(name)) or (asked and name == table.find(asked)):
            needed.add(name)
    if context.kind != "votes":
        needed |= {best("gold") or label, best("clustering"), best("cluster")}
    if item is None:
        return {*needed, worker, first if table[first].n_unique() == len(table.lines) else None}
    if worker and label and table[item].n_unique() == len(table.lines):
        # Where each item has one row, a `model` or a `category` may as well describe it.
        return needed | {name for name in (worker, label) if not _may_describe(name)}
    varying = filter(None, (worker, label, table.find(*QUESTION_NAMES)))
    return needed | {name for name in varying if not table.follows(table[item], name)}


def _may_describe(name: str) -> bool:
    return columns.plain(name).startswith(("model", "user", "person", "class", "category"))


def _read_without(
    table: Table, aside: list[str], context: ReadContext, read: Reader
) -> tuple[Records, set[str]]:
    """The records, and the columns that have a role in them. If the table cannot be read without
    the hidden columns, one of them may be its only possible item, worker or label."""
    report = context.report
    errors = []
    for restored in (None, *aside):
        trial = replace(context, report=deepcopy(report))
        trial.report.roles.clear()
        rest = replace(table, hidden=frozenset(aside) - {restored})
        try:
            if not rest.filled and context.kind != "items":
                raise refusal(table.file, None, "every column is hidden")
            found = read(rest, trial)
        except InputError as error:
            errors.append(error)
            continue
        used = {trial.report.roles[role] for role in _ROLES if role in trial.report.roles}
        if context.kind == "votes" and found.votes.is_empty() and restored is None:
            errors.append(refusal(table.file, None, "the file holds no votes"))
        elif restored is None or restored in used or _is_asked(restored, found):
            vars(report).update(vars(trial.report), roles=report.roles | trial.report.roles)
            return found, used | set(filter(None, [restored]))
    raise errors[0]


def _is_asked(name: str, found: Records) -> bool:
    return "question" in found.votes and (found.votes["question"] == columns.bare(name)).any()


def _with_field(
    found: Records, table: Table, name: str, field: str, context: ReadContext
) -> Records:
    """With a column as a field of the items or of the annotators, whichever it describes."""
    cells = table.frame(value=table[name], field=field)

    def beside(*frames: pl.DataFrame) -> pl.DataFrame:
        return stacked(frames, _KEYS).join(cells, on="line", maintain_order="left")

    every = found.frames().values()
    usual = context.options.hidden_before.get(field)
    owner = _owner(beside(found.votes) if found.votes.height else beside(*every), usual)
    if owner is None and usual:  # another column that happens to have the name
        context.report.notes.append(f"{quoted(name)} differs from vote to vote, and is left out")
        return found
    if owner is None:
        cause = (
            f"{quoted(name)} cannot be a hidden field: it is the same neither in all of an "
            "item's rows nor in all of an annotator's"
        )
        raise refusal(table.file, None, cause)
    rows = (
        beside(*every).drop_nulls([owner, "value"]).unique(owner, keep="first", maintain_order=True)
    )
    if owner == "item":
        return replace(found, content=stacked([found.content, rows], CONTENT))
    return replace(found, worker_fields=stacked([found.worker_fields, rows], WORKER_FIELDS))


def _owner(rows: pl.DataFrame, usual: str | None) -> str | None:
    """Whether the values go with the `item` or the `worker`. Gaps are forgiven only if need be."""
    keys = ["item", "worker"] if rows["worker"].count() else ["item"]
    for some in (rows, rows.drop_nulls("value")):
        fitting = [key for key in keys if _is_constant(some, key, "value")]
        if usual in fitting:
            return usual
        if len(fitting) == 2 and _is_constant(rows, "line", "worker"):
            # A form has one row an annotator, and one person's file one row an item.
            form = _is_constant(rows, "worker", "line") and not _is_constant(rows, "line", "item")
            single = _is_constant(rows, "item", "line") and not _is_constant(rows, "worker", "line")
            return "worker" if form or single else "item"
        if fitting:
            return fitting[0]
    return None


def _is_constant(rows: pl.DataFrame, key: str, column: str) -> bool:
    pairs = rows.select(key, column).drop_nulls(key)
    return pairs.is_empty() or pairs.n_unique() == pairs[key].n_unique()
