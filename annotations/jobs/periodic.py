import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import connection

logger = logging.getLogger(__name__)


def repeat(seconds: float, step: Callable[[], object], *, first: float = 0) -> threading.Event:
    """Call `step` again and again on a thread of its own, until the returned event is set."""
    stopped = threading.Event()

    def loop() -> None:
        pause = first
        while not stopped.wait(pause):
            pause = seconds
            try:
                step()
            except Exception as error:  # the database or the broker may be back next time
                logger.warning("upkeep: %r", error)
                connection.close()
        connection.close()

    threading.Thread(target=loop, daemon=True).start()
    return stopped


@contextmanager
def repeating(seconds: float, step: Callable[[], object]) -> Iterator[None]:
    stopped = repeat(seconds, step, first=seconds)
    try:
        yield
    finally:
        stopped.set()
