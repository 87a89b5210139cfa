"""Workers show that they live, and pick up the jobs that were dropped."""

from datetime import timedelta

from django.utils import timezone

from annotations.database import writing
from annotations.jobs.dispatch import send
from annotations.jobs.worker import fail
from annotations.models import Job, State, WorkerPulse

MOST_ATTEMPTS = 3
DEAD_AFTER = timedelta(seconds=30)
RESEND_AFTER = timedelta(seconds=5)
SILENCE = timedelta(seconds=20)


def pulse(queues: list[str]) -> None:
    from annotations.jobs.broker import app

    with app.connection_for_read() as broker:
        broker.ensure_connection(max_retries=0)
    with writing():
        for queue in queues:
            WorkerPulse.objects.update_or_create(queue=queue, defaults={"seen_at": timezone.now()})


def served_queues() -> set[str]:
    recent = WorkerPulse.objects.filter(seen_at__gt=timezone.now() - SILENCE)
    return set(recent.values_list("queue", flat=True))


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
