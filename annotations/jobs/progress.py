"""What a running job tells the database, and how it learns that it has been replaced."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from annotations.database import writing
from annotations.models import Job, State

REPORT_EVERY = timedelta(seconds=0.25)


class ReplacedError(Exception):
    """This attempt was given up for dead, and must write nothing more."""


def this_attempt(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(
        pk=job.pk, state=State.RUNNING, attempts=job.attempts, started_at=job.started_at
    )


def record(job: Job, **fields: Any) -> None:
    """Update the job's row. Call it in each transaction that must not outlive the attempt."""
    fields["seen_at"] = timezone.now()
    with writing():
        if not this_attempt(job).update(**fields):
            raise ReplacedError
    for name, value in fields.items():
        setattr(job, name, value)


def report(job: Job, progress: float, stage: str) -> None:
    """Show progress, from 0 to 1. Cheap enough to call on every step."""
    if stage != job.stage or timezone.now() - job.seen_at > REPORT_EVERY:
        record(job, progress=progress, stage=stage)


def finish(job: Job, state: State = State.DONE, error: str = "") -> None:
    record(job, state=state, error=error, progress=1, stage="", finished_at=timezone.now())
