"""Turn bad input and failing storage into messages, the same for pages, the API and jobs."""

import errno
import logging
from typing import Any

from django.core.exceptions import ValidationError
from django.db import OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from aggregator.errors import InputError

logger = logging.getLogger(__name__)


def explain(error: BaseException) -> tuple[int, str] | None:
    """An HTTP status and a message, unless the error is a fault of the program's own."""
    if isinstance(error, InputError):
        return 400, str(error)
    if isinstance(error, ValidationError):
        return 400, " ".join(error.messages)
    if is_disk_full(error):
        return 507, "The server's disk is full, so nothing was saved. Free some space, then retry."
    if isinstance(error, OperationalError):
        return 503, "The database is busy or out of reach, so nothing was saved. Try again shortly."
    if isinstance(error, MemoryError):
        return 503, "The server ran out of memory."
    return None


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    driver_error = error.__cause__
    return getattr(driver_error, "sqlstate", "") == "53100" or getattr(
        driver_error, "sqlite_errorname", ""
    ) in ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")


class FaultMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Any, args: Any, parts: Any) -> None:
        """An id too large for the database names nothing."""
        if any(isinstance(part, int) and part >= 2**63 for part in parts.values()):
            raise Http404

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not (explained := explain(error)):
            return None
        status, message = explained
        if status >= 500:
            logger.error("%s %s: %r", request.method, request.path, error)
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": message}, status=status)
        # Without the request, so that drawing this page needs no database.
        return render(None, "refused.html", {"message": message}, status=status)


def api_error(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    from rest_framework.views import exception_handler

    if isinstance(error, RecursionError):
        return JsonResponse({"detail": "The request is nested too deeply."}, status=400)
    return exception_handler(error, context)
