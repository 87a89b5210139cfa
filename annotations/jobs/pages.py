from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django_htmx.http import HttpResponseClientRefresh

from annotations.jobs.recovery import served_queues
from annotations.models import Job


def waiting_page(request: Any, job: Job, **context: Any) -> HttpResponse | None:
    """The progress of an unfinished job. The page polls its own address, and reloads at the end."""
    if not job.unfinished:
        return HttpResponseClientRefresh() if request.htmx else None
    waited = (timezone.now() - job.queued_at).total_seconds()
    context |= {
        "job": job,
        "poll_ms": 100 if waited < 3 else 500,
        "no_worker": waited > 10 and job.queue not in served_queues(),
    }
    return render(request, "jobs/progress.html" if request.htmx else "jobs/waiting.html", context)
