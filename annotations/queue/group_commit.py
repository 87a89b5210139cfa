"""Group commit: requests that arrive together share one transaction, and one wait for the disk.

One of the waiting threads performs them all, in order. Nobody hears a result before it is on disk.
It pays where the disk is slow to sync; docs/labelling.md has the measurement.
"""

import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from django.db import transaction

from annotations.database import keep_plans, writing

Result = TypeVar("Result")
Waiter = tuple[Callable[[], Any], Future[Any]]

changed = threading.Condition()
waiting: defaultdict[int, list[Waiter]] = defaultdict(list)  # by project
busy: set[int] = set()


def commit(project_id: int, work: Callable[[], Result]) -> Result:
    """As `with writing(): return work()`, though perhaps on another request's thread."""
    outcome: Future[Result] = Future()
    with changed:
        waiting[project_id].append((work, outcome))
        changed.wait_for(lambda: outcome.done() or project_id not in busy)
        if outcome.done():
            return outcome.result()
        busy.add(project_id)
        group = waiting.pop(project_id)
    try:
        perform(group)
    finally:
        with changed:
            busy.remove(project_id)
            changed.notify_all()
    return outcome.result()


def perform(group: list[Waiter]) -> None:
    try:
        with writing():
            keep_plans()
            results = [attempt(work) for work, _ in group]
    except BaseException as error:  # nothing was saved, and every waiter must learn that
        results = [(None, error)] * len(group)
    for (_, outcome), (result, failure) in zip(group, results, strict=True):
        if failure:
            outcome.set_exception(failure)
        else:
            outcome.set_result(result)


def attempt(work: Callable[[], Any]) -> tuple[Any, BaseException | None]:
    """One person's refused request does not take the others' with it."""
    try:
        with transaction.atomic():
            return work(), None
    except Exception as error:
        if transaction.get_rollback():  # the database gave up the whole transaction
            raise
        return None, error
