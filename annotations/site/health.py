from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from annotations.jobs.recovery import served_queues
from annotations.models import Queue


@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """200 when the database answers and each queue has a worker that reaches the broker."""
    try:
        database, served = True, served_queues()
    except DatabaseError:
        database, served = False, set()
    workers = {queue: queue in served for queue in Queue.values}
    healthy = database and all(workers.values())
    report = {"healthy": healthy, "database": database, "workers": workers}
    return JsonResponse(report, status=200 if healthy else 503)
