"""Run one job on a worker. A message that arrives twice, or too early, does no harm."""

import logging
import time
from contextlib import suppress

from django.db import IntegrityError
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string

from annotations.database import writing
from annotations.imports.actions import withdraw
from annotations.jobs import progress
from annotations.jobs.repeating import repeating
from annotations.jobs.sending import send
from annotations.models import Job, State
from annotations.models.jobs import UNFINISHED
from annotations.site.faults import explain

logger = logging.getLogger(__name__)
HEARTBEAT_SECONDS = 3

# Each takes the job, and can start again after being killed at any point.
TASKS = {
    "run": "annotations.runs.executing.execute",
    "preview": "annotations.imports.executing.preview",
    "import": "annotations.imports.executing.execute",
    "undo-import": "annotations.imports.removing.undo",
    "sweep-imports": "annotations.imports.removing.sweep",
    "recount": "annotations.queue.counts.recount_job",
    "delete-class": "annotations.projects.deleting.remove_class",
    "delete-project": "annotations.projects.deleting.remove_project",
}


def perform(job_id: int) -> None:
    if not (job := claim(job_id)):
        return
    started = time.monotonic()
    try:
        with repeating(HEARTBEAT_SECONDS, lambda: beat(job)):
            import_string(TASKS[job.task])(job)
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
    if job.exclusive:
        for waiting in Job.objects.filter(project=job.project_id, state=State.QUEUED).order_by(
            "id"
        ):
            send(waiting)


def claim(job_id: int) -> Job | None:
    """Take the job, unless it has been taken, or must wait for an earlier change to its project."""
    queued = Job.objects.filter(pk=job_id, state=State.QUEUED)
    if not (job := queued.first()):
        return None
    earlier = Job.objects.filter(
        project=job.project_id, exclusive=True, state__in=UNFINISHED, queued_at__lt=job.queued_at
    )
    if not job.exclusive:  # what it reads does not depend on these
        earlier = earlier.exclude(task__in=["recount", "sweep-imports"])
    if job.project_id and job.task != "preview" and earlier.exists():
        return None
    now = timezone.now()
    with suppress(IntegrityError), writing():  # another exclusive job is running
        if queued.update(
            state=State.RUNNING, attempts=F("attempts") + 1, started_at=now, seen_at=now
        ):
            return Job.objects.select_related("project").get(pk=job_id)
    return None


def beat(job: Job) -> None:
    with writing():
        progress.this_attempt(job).update(seen_at=timezone.now())


def fail(job: Job, reason: str) -> None:
    with suppress(progress.ReplacedError), writing():
        progress.finish(job, State.FAILED, reason)
        if job.task == "import":
            withdraw(job.pk)
