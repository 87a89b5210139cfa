"""Put an import's added fields into items, and take them out again. Both can be repeated."""

from collections import defaultdict
from collections.abc import Iterator

import orjson
import polars as pl
from django.db import connection
from django.db.models import Model

from annotations.database import LIST_CHUNK, id_chunks, listed
from annotations.models import AddedContent, Import, Item
from annotations.votes.batches import write_rows
from annotations.votes.lock import locked
from annotations.votes.reading import visible

Fields = dict[str, str]
# An import's claim on a field: the text that it adds; None if the item has that text already; or
# its text in a list, if the item keeps another.
Claim = str | list[str] | None


def write(source: Import, items: pl.DataFrame) -> None:
    """A file also claims the fields that an item has already, so that they outlive an undo.

    An items file claims even the items that it says nothing about.
    """
    known = items.drop_nulls("item_id")
    if source.kind != Import.Kind.ITEMS:
        could_go = AddedContent.objects.filter(project=source.project_id).exists()
        known = known.filter((pl.col("content") != "{}") if could_go else pl.col("extends"))
    claims = [
        orjson.dumps(orjson.loads(fields) if fields else dict.fromkeys(orjson.loads(content)))
        for content, fields in known["content", "fields"].rows()
    ]
    rows = known.select("item_id", fields=pl.Series(claims, dtype=pl.Binary).cast(pl.String))
    write_rows(source, AddedContent, rows)


def apply(source: Import) -> None:
    for chunk in additions(source):
        save(source, Item, "content", {item: content | added for item, content, added in chunk})


def revert(source: Import) -> int:
    """A field that another import claims becomes that one's. Returns how many items keep any."""
    kept = set()
    for chunk in additions(source):
        others = visible(AddedContent, source.project_id).exclude(source=source).order_by("id")
        others = others.filter(item__in=listed(pl.Series([item for item, *_ in chunk])))
        claims = defaultdict(list)
        for row_id, item, fields in others.values_list("id", "item", "fields"):
            claims[item].append((row_id, orjson.loads(fields)))
        heirs = {}
        for item, content, added in chunk:
            for name, text in added.items():
                if heir := next((claim for claim in claims[item] if name in claim[1]), None):
                    row_id, its = heir
                    content[name] = its[name] = text_of(its[name], text)
                    heirs[row_id] = its
                    kept.add(item)
                else:
                    content.pop(name, None)
        with locked(source.project_id or 0):
            save(source, AddedContent, "fields", heirs)
            save(source, Item, "content", {item: content for item, content, _ in chunk})
    return len(kept)


def text_of(claim: Claim, stored: str) -> str:
    return claim[0] if isinstance(claim, list) else claim or stored


def additions(source: Import) -> Iterator[list[tuple[int, Fields, Fields]]]:
    """In chunks: an item's id, its content, and the fields that this import adds to it."""
    own = AddedContent.objects.filter(project=source.project_id, source=source)
    for chunk in id_chunks(own, LIST_CHUNK):
        found = [
            (item, orjson.loads(content), added)
            for item, content, fields in chunk.values_list("item", "item__content", "fields")
            if (
                added := {
                    name: text
                    for name, text in orjson.loads(fields).items()
                    if isinstance(text, str)
                }
            )
        ]
        if found:
            yield found


def save(source: Import, table: type[Model], column: str, objects: dict[int, Fields]) -> None:
    rows = [(orjson.dumps(fields).decode(), row_id) for row_id, fields in objects.items()]
    with locked(source.project_id or 0), connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {table._meta.db_table} SET {column} = %s WHERE id = %s", rows)
