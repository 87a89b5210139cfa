"""Fair write transactions, plain SQL, and moving many rows without model instances."""

import errno
import fcntl
import math
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import IO, Any

import orjson
import polars as pl
from django.conf import settings
from django.core.exceptions import EmptyResultSet
from django.db import connection, models, transaction
from django.db.backends.signals import connection_created
from django.db.models.expressions import RawSQL
from django.dispatch import receiver

ID = pl.Int64
WRITE_CHUNK = 10_000  # rows in one transaction: voters wait for one chunk at most
READ_CHUNK = 50_000
LIST_CHUNK = 5000
STATEMENT_ROWS = 250
RESERVED_BYTES = 32 * 2**20


@contextmanager
def writing() -> Iterator[None]:
    """A write transaction.

    SQLite's writers poll for its lock with growing pauses, so a busy importer would starve the
    voters. A file lock wakes a waiting writer at once.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        with transaction.atomic():
            yield
        return
    with file_lock("write") as lock, transaction.atomic():
        transaction.on_commit(lock.close)  # before later callbacks, which may be slow
        yield


@contextmanager
def file_lock(name: str) -> Iterator[IO[bytes]]:
    with (settings.DATA_DIR / f"{name}.lock").open("ab", buffering=0) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield lock


@receiver(connection_created)
def without_jit(connection: Any, **_: Any) -> None:
    """PostgreSQL would spend longer compiling the subqueries of `votes.rules` than running them."""
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off")


def plain_cursor() -> Any:
    """For the statements that every vote runs, which the ORM would take ten times as long to build.

    PostgreSQL takes longer to plan them than to run them, so here they are prepared.
    """
    if connection.vendor != "postgresql":
        return connection.cursor()
    from psycopg import Cursor

    connection.close_if_health_check_failed()
    connection.ensure_connection()
    return connection.make_cursor(Cursor(connection.connection))  # type: ignore[arg-type]


def query(sql: str, **params: Any) -> Sequence[tuple[Any, ...]]:
    with plain_cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall()


def value(sql: str, **params: Any) -> Any:
    found = query(sql, **params)
    return found[0][0] if found else None


def execute(sql: str, **params: Any) -> None:
    with plain_cursor() as cursor:
        cursor.execute(sql, params)


def keep_plans() -> None:
    """For this transaction: reuse each statement's plan, and make only plans that suit any size."""
    if connection.vendor == "postgresql":
        execute(
            "SELECT set_config('plan_cache_mode', 'force_generic_plan', true),"
            " set_config('enable_seqscan', 'off', true), set_config('enable_sort', 'off', true)"
        )


def analyse(*tables: type[models.Model]) -> None:
    """After a large write. Until it knows of the rows, PostgreSQL plans as for an empty table."""
    if connection.vendor == "postgresql":
        execute(f"ANALYZE {', '.join(table._meta.db_table for table in tables)}")


def require_room() -> None:
    """Stop a large write short of a full disk, where not even its own clean-up could run."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("SELECT * FROM pragma_freelist_count, pragma_page_size")
            reusable = math.prod(cursor.fetchone())
        if shutil.disk_usage(settings.DATA_DIR).free + reusable < RESERVED_BYTES:
            raise OSError(errno.ENOSPC, "The disk is nearly full")


def insert(model: type[models.Model], rows: pl.DataFrame, **constants: int | None) -> None:
    """Insert a frame whose columns are named as the table's are."""
    require_room()
    values = zip(*(column.to_list() for column in rows), strict=True)
    insert_rows(model, rows.columns, values, **constants)


def insert_rows(
    model: type[models.Model], columns: list[str], rows: Iterable[Any], **constants: int | None
) -> None:
    quote, same = connection.ops.quote_name, tuple(constants.values())
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, [*columns, *constants]))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row((*row, *same))
        else:
            # Many rows to a statement are twice as quick as executemany's one.
            literals = ["NULL" if each is None else f"{each:d}" for each in same]
            marks, rest = f"({', '.join(['%s'] * len(columns) + literals)})", iter(rows)
            while some := list(islice(rest, STATEMENT_ROWS)):
                values = ", ".join([marks] * len(some))
                cursor.execute(f"INSERT INTO {target} VALUES {values}", list(chain(*some)))


def frame(rows: models.QuerySet, schema: Mapping[str, Any]) -> pl.DataFrame:
    """The fields that `schema` names, which must be plain numbers or text."""
    parts = [pl.DataFrame(schema=schema)]
    with suppress(EmptyResultSet), connection.chunked_cursor() as cursor:
        cursor.execute(*rows.values_list(*schema).query.sql_with_params())
        while fetched := cursor.fetchmany(READ_CHUNK):
            parts.append(pl.DataFrame(fetched, schema=schema, orient="row"))
    return pl.concat(parts, rechunk=True)


def narrow_frame(rows: models.QuerySet, schema: Mapping[str, Any]) -> pl.DataFrame:
    """As `frame`, twice as fast for short values: each column comes as one JSON array."""
    pack = "json_group_array({})" if connection.vendor == "sqlite" else "json_agg({})::text"
    names = {f"c{place}": models.F(name) for place, name in enumerate(schema)}
    packed: Iterable[str | None] = [None] * len(names)
    with suppress(EmptyResultSet), connection.cursor() as cursor:
        inner, params = rows.values(**names).query.sql_with_params()
        cursor.execute(f"SELECT {', '.join(map(pack.format, names))} FROM ({inner}) AS t", params)
        packed = cursor.fetchone()
    return pl.DataFrame(
        pl.Series([text or "[]"]).str.json_decode(pl.List(kind))[0].alias(name)
        for text, (name, kind) in zip(packed, schema.items(), strict=True)
    )


def among(rows: models.QuerySet, field: str, values: pl.Series) -> Iterator[models.QuerySet]:
    """The rows whose field is one of these values, in parts small enough for one query each."""
    for start in range(0, max(len(values), 1), LIST_CHUNK):
        yield rows.filter(**{f"{field}__in": listed(values.slice(start, LIST_CHUNK))})


def listed(values: pl.Series) -> RawSQL:
    """For `__in`, as one JSON parameter: Django spends longer on a list than the database does."""
    kind = "text" if values.dtype == pl.String else "bigint"
    query = f"SELECT json_array_elements_text(%s::json)::{kind}"
    if connection.vendor == "sqlite":
        query = "SELECT value FROM json_each(%s)"
    return RawSQL(query, [orjson.dumps(values.to_list()).decode()])


def id_chunks(rows: models.QuerySet, size: int = WRITE_CHUNK) -> Iterator[models.QuerySet]:
    """Split rows into ranges of ids, in order. Rows may be changed or deleted on the way."""
    ids = rows.order_by("id").values_list("id", flat=True)
    after = 0
    while (first := ids.filter(id__gt=after).first()) is not None:
        rest = ids.filter(id__gte=first)
        after = next(iter(rest[size - 1 : size]), None) or rest.last() or first
        yield rows.filter(id__range=(first, after))


def delete_in_chunks(rows: models.QuerySet) -> None:
    for chunk in id_chunks(rows, LIST_CHUNK):
        with writing():
            chunk.only("id").delete()
