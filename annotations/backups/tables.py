"""A table's rows as JSON values that mean the same to SQLite and PostgreSQL."""

from base64 import b64decode, b64encode
from collections.abc import Callable
from datetime import datetime
from itertools import islice
from typing import IO, Any

import orjson
from django.apps.registry import Apps
from django.db import connection, models

from annotations.database import insert_rows

LINE_ROWS = 5000


def saved_models(apps: Apps) -> list[type[models.Model]]:
    """Sessions, failed logins and the workers' pulses are left behind."""
    ours = apps.get_app_config("annotations").get_models()
    return [apps.get_model("auth", "User"), *(m for m in ours if m.__name__ != "WorkerPulse")]


def dump(model: type[models.Model], file: IO[bytes]) -> None:
    """The first line names the fields, and each other line holds a list of rows."""
    fields = model._meta.local_fields
    names = [field.attname for field in fields]
    size = 1 if any(isinstance(field, models.BinaryField) for field in fields) else LINE_ROWS
    file.write(orjson.dumps(names) + b"\n")
    rows = model._base_manager.order_by("pk").values_list(*names).iterator(size)
    while some := list(islice(rows, size)):
        file.write(orjson.dumps(some, default=lambda binary: b64encode(binary).decode()) + b"\n")


def load(model: type[models.Model], file: IO[bytes]) -> None:
    by_name = {field.attname: field for field in model._meta.local_fields}
    fields = [by_name[name] for name in orjson.loads(file.readline())]
    readers = [(place, read) for place, field in enumerate(fields) if (read := reader(field))]
    for line in file:
        rows = orjson.loads(line)
        for row in rows:
            for place, read in readers:
                if row[place] is not None:
                    row[place] = read(row[place])
        insert_rows(model, [str(field.column) for field in fields], rows)


def reader(field: models.Field) -> Callable[[Any], Any] | None:
    if isinstance(field, models.DateTimeField):
        return lambda text: field.get_db_prep_value(datetime.fromisoformat(text), connection)
    if isinstance(field, models.JSONField):
        return lambda value: orjson.dumps(value).decode()
    return b64decode if isinstance(field, models.BinaryField) else None
