"""A page can be older than the session, or than what it shows. None then ends in a dead end."""

from contextlib import suppress
from urllib.parse import urlencode, urlsplit

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import Resolver404, resolve, reverse
from django.utils.deprecation import MiddlewareMixin

from annotations.faults import explain

GONE = "That is no longer there: it may have just been removed. Nothing was changed."
LOGGED_OUT = "You had been logged out, so that was not done. Log in, and do it again."


class StalePagesMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        """A form that is refused leads back to its page, which says why."""
        status, message = (400, GONE) if isinstance(error, Http404) else explain(error) or (500, "")
        if status != 400 or not (page := sent_from(request)):
            return None
        messages.error(request, message)
        return redirect(page)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code == 405 and request.method == "GET" and is_page(request):
            return redirect(page_above(request.path))  # the address of a form, opened again
        login = reverse("login")
        if response.get("Location", "").startswith(f"{login}?next=") and (
            page := sent_from(request)
        ):
            messages.warning(request, LOGGED_OUT)
            return redirect(f"{login}?{urlencode({'next': page})}")
        return response


def is_page(request: HttpRequest) -> bool:
    return not request.path.startswith("/api/")


def sent_from(request: HttpRequest) -> str | None:
    """The page of this site whose form made this request."""
    if request.method == "POST" and is_page(request):
        with suppress(ValueError):
            page = urlsplit(request.headers.get("Referer", ""))
            if page.netloc == request.get_host():
                return "/" + page.path.lstrip("/\\") + (f"?{page.query}" if page.query else "")
    return None


def page_above(path: str) -> str:
    while path != "/":
        path = path.rstrip("/").rpartition("/")[0] + "/"
        with suppress(Resolver404):
            resolve(path)
            break
    return path
