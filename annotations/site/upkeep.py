"""What every worker does beside its jobs."""

import threading

from django.contrib.sessions.backends.db import SessionStore

import aggregator
from aggregator.formats import Source
from aggregator.statistics import measure
from annotations.imports.actions import discard_abandoned_previews
from annotations.jobs.broker import delete_delivered_messages
from annotations.jobs.periodic import repeat
from annotations.jobs.recovery import pulse, recover_jobs
from annotations.models import Queue
from annotations.runs.automatic import start_due_runs
from annotations.site.workers import exit_with_supervisor


def start(queues: list[str]) -> None:
    threading.Thread(target=exit_with_supervisor, daemon=True).start()
    warm_up()
    repeat(5, lambda: pulse(queues))
    repeat(2, recover_jobs)
    if Queue.BACKGROUND in queues:
        repeat(1, start_due_runs)
        repeat(600, tidy, first=60)


def warm_up() -> None:
    """Load now what the first person to press a button would otherwise wait for."""
    sample = Source("sample.csv", "item,worker,label\né,a,x\né,b,y\nè,a,y\n".encode())
    measure(aggregator.aggregate(sample))


def tidy() -> None:
    discard_abandoned_previews()
    SessionStore.clear_expired()
    delete_delivered_messages()
