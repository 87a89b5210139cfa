"""Hand jobs to the workers."""

import logging
from typing import Any, TypeVar

from django.db import transaction
from django.utils import timezone

from annotations.models import Job, Project, Queue, State

logger = logging.getLogger(__name__)
AnyJob = TypeVar("AnyJob", bound=Job)


def enqueue(job: AnyJob) -> AnyJob:
    """Save the job as queued, and send it once that is committed."""
    job.state, job.attempts, job.progress, job.stage, job.error = State.QUEUED, 0, 0, "", ""
    job.queued_at = job.seen_at = timezone.now()
    job.started_at = job.finished_at = None
    job.save()
    transaction.on_commit(lambda: send(job))
    return job


def enqueue_chore(project: Project | None, task: str, **arguments: Any) -> Job:
    """A job that changes many of a project's rows, one at a time with its imports."""
    return enqueue(
        Job(project=project, task=task, arguments=arguments, queue=Queue.BACKGROUND, exclusive=True)
    )


def enqueue_once(project_id: int, task: str, *, exclusive: bool) -> None:
    """Upkeep that recurs: one queued job serves every call, and a finished one's row is reused."""
    same = Job.objects.filter(project=project_id, task=task)
    if not same.filter(state=State.QUEUED).exists():
        fresh = Job(project_id=project_id, task=task, queue=Queue.BACKGROUND, exclusive=exclusive)
        enqueue(same.filter(state=State.DONE).last() or fresh)


def send(job: Job) -> bool:
    from annotations.jobs.broker import app

    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
            app.send_task("perform", [job.pk], queue=job.queue, connection=broker)
    except Exception as error:  # each transport has errors of its own
        logger.warning("job %s waits for the broker: %s", job.pk, error)
        return False
    return True
