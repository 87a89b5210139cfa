"""Run one job on a worker. A message that arrives twice, or too early, does no harm."""

import logging
import time
from contextlib import suppress

from django.db import IntegrityError
from django.db.models import F
from django.utils import timezone

from annotations.database import writing
from annotations.faults import explain
from annotations.jobs import progress
from annotations.jobs.dispatch import send
from annotations.jobs.periodic import repeating
from annotations.jobs.registry import TASKS
from annotations.models import Job, State
from annotations.models.jobs import UNFINISHED

logger = logging.getLogger(__name__)
HEARTBEAT_SECONDS = 3


def run_job(job_id: int) -> None:
    if not (job := claim(job_id)):
        return
    started = time.monotonic()
    try:
        with repeating(HEARTBEAT_SECONDS, lambda: beat(job)):
            TASKS[job.task].work(job)
        if job.state == State.RUNNING:
            progress.finish(job)
        logger.info("job %s (%s) took %.1f s", job.pk, job.task, time.monotonic() - started)
    except progress.ReplacedError:
        logger.warning("job %s (%s) was taken over by another attempt", job.pk, job.task)
    except Exception as error:
        explained = explain(error)
        reason = explained[1] if explained else f"Tallyard met an error of its own: {error!r}"
        logger.warning("job %s (%s) failed: %s", job.pk, job.task, reason, exc_info=not explained)
        fail(job, reason)
    for waiting in Job.objects.filter(project=job.project_id, state=State.QUEUED).order_by("id"):
        if job.exclusive or job.pk in waiting.arguments.get("after", []):
            send(waiting)


def claim(job_id: int) -> Job | None:
    """Take the job, unless it has been taken or must wait."""
    queued = Job.objects.filter(pk=job_id, state=State.QUEUED)
    if not (job := queued.first()) or must_wait(job):
        return None
    now = timezone.now()
    with suppress(IntegrityError), writing():  # another exclusive job is running
        if queued.update(
            state=State.RUNNING, attempts=F("attempts") + 1, started_at=now, seen_at=now
        ):
            return Job.objects.select_related("project").get(pk=job_id)
    return None


def must_wait(job: Job) -> bool:
    """For an earlier change to its project, or for the jobs that its `after` argument lists."""
    if not (job.project_id and TASKS[job.task].waits):
        return False
    unfinished = Job.objects.filter(project=job.project_id, state__in=UNFINISHED)
    earlier = unfinished.filter(exclusive=True, queued_at__lt=job.queued_at)
    if not job.exclusive:
        earlier = earlier.exclude(task__in=[name for name in TASKS if TASKS[name].tidies])
    return earlier.exists() or unfinished.filter(pk__in=job.arguments.get("after", [])).exists()


def beat(job: Job) -> None:
    with writing():
        progress.this_attempt(job).update(seen_at=timezone.now())


def fail(job: Job, reason: str) -> None:
    with suppress(progress.ReplacedError), writing():
        if clean_up := TASKS[job.task].on_failure:  # first, since it takes the project's lock
            clean_up(job)
        progress.finish(job, State.FAILED, reason)
