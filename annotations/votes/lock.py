"""The project's lock. Take it before any other row, so that no two writers wait for each other."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

from annotations.database import execute, writing

LOCK = "SELECT 1 FROM annotations_project WHERE id = %(project)s FOR NO KEY UPDATE"


def lock(project_id: int) -> None:
    """Keep the project's other writers waiting until this transaction ends, as SQLite does."""
    if connection.vendor != "sqlite":
        execute(LOCK, project=project_id)


@contextmanager
def locked(project_id: int) -> Iterator[None]:
    with writing():
        lock(project_id)
        yield
