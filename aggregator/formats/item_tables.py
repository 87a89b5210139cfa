"""Tables that describe items and hold no votes: content, clusters and vectors."""

import re
from collections.abc import Iterable

import polars as pl

from aggregator.formats import columns
from aggregator.formats.grid import check_shape
from aggregator.formats.problems import quoted, refusal, stem
from aggregator.formats.records import CLUSTERS, Format, ReadContext, Records, stacked
from aggregator.formats.table import Table, as_numbers


def plain_key(table: Table, context: ReadContext) -> str | None:
    """The column that is plainly the key. A `task` or an `image` may well be content."""
    plain = {columns.plain(name): name for name in reversed(table.filled)}
    named = ("item", "itemid", "itemkey", "id", "key", "taskid")
    return table.chosen(context, "item") or next((plain[n] for n in named if n in plain), None)


def required_key(table: Table, context: ReadContext, taken: Iterable[str] = ()) -> str:
    item = table.column(context, "item", taken)
    if item is None and table.looks_headless():
        raise table.ask_for_header()
    item = item or table.names[0]
    context.report.roles["item"] = item
    return item


def read_items(table: Table, context: ReadContext) -> Records:
    item = plain_key(table, context)
    if not item and not table.unnamed and _first_row_may_be_an_item(table):
        raise table.ask_for_header()
    keys = table[item] if item else table.row_numbers()
    context.report.roles["item"] = item or "the row number"
    taken = [item, *filter(context.gold_key_of, table.names)]
    gold = table.column(context, "gold", taken) or table.chosen(context, "label")
    fields = {name: name for name in table.filled if name not in (item, gold)}
    if len(table.names) == 1 and table.unnamed and not item:
        fields = {"text": table.names[0]}
    elif item and columns.means(item, "content"):
        fields = {item: item, **fields}
    records = Records(
        items=table.frame(item=keys), content=table.content(keys, fields), numbered_items=not item
    )
    if gold:
        context.report.roles["gold"] = gold
        records.gold = table.frame(item=keys, label=table[gold])
    return records


def _first_row_may_be_an_item(table: Table) -> bool:
    if columns.roles(table.names) or table.hidden:
        return False
    if len(table.names) == 1:  # a single word heads a column of sentences, but not one of words
        return bool(table[table.names[0]].str.contains(r"^\w+( \w+)?$").all())
    return any(re.search(r"://|\s\S+\s.*[.!]$", name) for name in table.names)


def read_clusters(table: Table, context: ReadContext) -> Records:
    """Long (item, clustering, cluster), or one column a clustering."""
    item = required_key(table, context)
    clustering = table.chosen(context, "worker") or table.column(context, "clustering", [item])
    cluster = table.chosen(context, "label") or table.column(context, "cluster", [item, clustering])
    rest = [n for n in table.filled if n != item and not columns.means(n, "content")]
    repeats = table[item].n_unique() < len(table.lines)
    if context.options.no_header and len(rest) == 2 and repeats and not (clustering or cluster):
        clustering, cluster = rest
    if clustering and cluster and context.options.layout != "wide":
        context.report.roles.update(clustering=clustering, cluster=cluster)
        rows = table.frame(item=table[item], clustering=table[clustering], cluster=table[cluster])
        return Records(clusters=rows)
    if repeats and len(rest) > 1 and context.options.layout != "wide":
        cause = "items repeat, so the columns should be named item, clustering and cluster"
        raise refusal(table.file, None, cause)
    names = {stem(table.file): cluster} if cluster else {name: name for name in rest}
    each = (table.frame(item=table[item], clustering=k, cluster=table[v]) for k, v in names.items())
    return Records(clusters=stacked(each, CLUSTERS))


def read_vectors(table: Table, context: ReadContext) -> Records:
    """A key, then numbers: one a column, or all as a JSON list in one column."""
    item = plain_key(table, context) or required_key(table, context)
    rest = [name for name in table.filled if name != item and not columns.means(name, "content")]
    cells = [table[name] for name in rest]
    if len(cells) == 1 and cells[0].str.starts_with("[").all():
        lists = cells[0].str.strip_chars("[]").str.split(",")
        uneven = table.lines.filter(lists.list.len().ne_missing(lists.list.len()[0]))
        if len(uneven):
            raise refusal(table.file, uneven[0], "this vector differs in length from the first")
        width = len(lists[0])
        check_shape(table.file, len(lists), width)
        cells = [lists.list.get(n).str.strip_chars().alias(str(n)) for n in range(width)]
    if not cells:
        raise refusal(table.file, None, "the file holds no vectors")
    numbers = [_numbers(table, series).alias(f"x{n}") for n, series in enumerate(cells)]
    return Records(vectors=table.frame(item=table[item]).hstack(numbers))


def _numbers(table: Table, cells: pl.Series) -> pl.Series:
    numbers = as_numbers(cells)
    bad = (~numbers.is_finite()).fill_null(True).arg_true()
    if len(bad):
        cause = f"{quoted(cells[bad[0]] or '')} in column {quoted(cells.name)} is not a number"
        raise refusal(table.file, table.lines[bad[0]], cause)
    return numbers


ITEMS = Format("items table", lambda table, context: context.kind == "items", read_items)
CLUSTERINGS = Format(
    "clusters table", lambda table, context: context.kind == "clusters", read_clusters
)
VECTORS = Format("vectors table", lambda table, context: context.kind == "vectors", read_vectors)
