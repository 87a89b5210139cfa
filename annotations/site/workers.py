"""Keep one Celery worker process alive for each queue."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.conf import settings

from annotations.site.folder import PACKAGE

logger = logging.getLogger(__name__)
SUPERVISED = "TALLYARD_SUPERVISED"


@contextmanager
def supervised_workers(queues: Iterable[str]) -> Iterator[None]:
    workers = {queue: start_worker(queue) for queue in queues}
    stopping = threading.Event()

    def replace_the_dead() -> None:
        while not stopping.wait(1):
            for queue, worker in workers.items():
                if (status := worker.poll()) is not None:
                    logger.warning("the %s worker ended (%s); starting another", queue, status)
                    workers[queue] = start_worker(queue)

    watcher = threading.Thread(target=replace_the_dead, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()
        # An interrupted job shows nothing, and starts again with the next worker.
        for worker in workers.values():
            worker.kill()
            worker.communicate()


def start_worker(queue: str) -> subprocess.Popen[bytes]:
    command = "-m celery --quiet -A annotations.site.celery worker -P solo"
    options = f"-Q {queue} -n {queue}@%h --without-gossip --without-mingle --without-heartbeat"
    search_path = [str(PACKAGE.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    return subprocess.Popen(
        [sys.executable, *command.split(), *options.split()],
        stdin=subprocess.PIPE,
        start_new_session=True,  # Ctrl-C reaches the supervisor alone, which stops the rest
        cwd=settings.DATA_DIR,
        env=os.environ
        | {
            SUPERVISED: "1",
            "CELERY_SKIP_CHECKS": "1",
            "C_FORCE_ROOT": "1",  # messages are JSON, so Celery's worry about pickle is moot
            "PYTHONWARNINGS": "ignore:You're running the worker with superuser",
            "PYTHONPATH": os.pathsep.join(search_path),
            "TALLYARD_DATA_DIR": str(settings.DATA_DIR),
        },
    )


def exit_with_supervisor() -> None:
    """Runs in a worker. Its standard input closes when the supervisor dies, however that was."""
    if os.environ.get(SUPERVISED):
        os.read(0, 1)
        os._exit(1)
