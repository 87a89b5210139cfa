"""What every worker does beside its jobs: show that it lives, and pick up what was dropped."""

import sqlite3
import threading
from contextlib import closing
from datetime import timedelta
from importlib import import_module

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

import aggregator
from aggregator.formats import Source
from aggregator.statistics import measure
from annotations.adaptive.automatic import start_due_runs
from annotations.database import writing
from annotations.imports.actions import discard_abandoned_previews
from annotations.jobs.performing import TASKS, fail
from annotations.jobs.repeating import repeat
from annotations.jobs.sending import send
from annotations.models import Job, Queue, State, WorkerPulse
from annotations.site.celery import app
from annotations.site.workers import exit_with_supervisor

MOST_ATTEMPTS = 3
DEAD_AFTER = timedelta(seconds=30)
RESEND_AFTER = timedelta(seconds=5)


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
    for path in TASKS.values():
        import_module(path.rpartition(".")[0])
    sample = Source("sample.csv", "item,worker,label\né,a,x\né,b,y\nè,a,y\n".encode())
    measure(aggregator.aggregate(sample))


def pulse(queues: list[str]) -> None:
    with app.connection_for_read() as broker:
        broker.ensure_connection(max_retries=0)
    with writing():
        for queue in queues:
            WorkerPulse.objects.update_or_create(queue=queue, defaults={"seen_at": timezone.now()})


def recover_jobs() -> None:
    """Neither broker redelivers the message of a killed worker in good time, so the rows decide."""
    now = timezone.now()
    dead = Job.objects.filter(state=State.RUNNING, seen_at__lt=now - DEAD_AFTER)
    for job in dead.all():
        if job.attempts >= MOST_ATTEMPTS:
            fail(job, f"Its worker stopped {job.attempts} times, perhaps for lack of memory.")
        else:
            with writing():
                dead.filter(pk=job.pk).update(state=State.QUEUED, progress=0, stage="")

    unheard = Job.objects.filter(state=State.QUEUED, seen_at__lt=now - RESEND_AFTER)
    for job in unheard.order_by("queued_at"):
        if not send(job):
            break
        with writing():
            unheard.filter(pk=job.pk).update(seen_at=now)


def tidy() -> None:
    discard_abandoned_previews()
    SessionStore.clear_expired()
    if settings.BROKER_URL.endswith(str(settings.EMBEDDED_BROKER)):
        # kombu only hides the messages that it has delivered.
        with closing(sqlite3.connect(settings.EMBEDDED_BROKER)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
