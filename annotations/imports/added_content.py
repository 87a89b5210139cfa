"""Put an import's added fields into items, and take them out again. Both can be repeated."""

from collections.abc import Callable

import orjson
from django.db import connection

from annotations.database import id_chunks, writing
from annotations.models import AddedContent, Import, Item

Fields = dict[str, str]


def apply(source: Import) -> None:
    rewrite(source, lambda content, added: content | added)


def revert(source: Import) -> None:
    rewrite(source, lambda content, added: {k: v for k, v in content.items() if k not in added})


def rewrite(source: Import, change: Callable[[Fields, Fields], Fields]) -> None:
    additions = AddedContent.objects.filter(project=source.project_id, source=source)
    update = f"UPDATE {Item._meta.db_table} SET content = %s WHERE id = %s"
    for chunk in id_chunks(additions):
        rows = chunk.exclude(fields="{}").values_list("item__content", "fields", "item")
        changed = [
            (orjson.dumps(change(orjson.loads(content), orjson.loads(added))).decode(), item_id)
            for content, added, item_id in rows
        ]
        with writing(), connection.cursor() as cursor:
            cursor.executemany(update, changed)
