"""What the site's forms share."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from django.core.exceptions import ValidationError
from django.forms import BaseForm
from django.http import HttpRequest

from aggregator.errors import InputError


@contextmanager
def errors_on(form: BaseForm) -> Iterator[None]:
    """Show a use case's refusal on the form that led to it, which keeps what was typed."""
    try:
        yield
    except InputError as error:
        form.add_error(None, str(error))
    except ValidationError as error:
        form.add_error(None, error.messages)


class EditForm(BaseForm):
    """Saves only what was changed on its page, so that an older page erases nobody's work.

    Give it today's values as `initial`. Where both changed a field, it asks before it overwrites.
    """

    @cached_property
    def seen(self) -> dict[str, Any]:
        """The values that the page began with, which parts/form_start.html sends back."""
        now = {name: self[name].initial for name in self.fields}
        with suppress(ValueError, TypeError):
            return now | json.loads(self.data.get("seen", ""))
        return now

    def seen_as_json(self) -> str:
        return json.dumps(self.seen)

    def edits(self) -> dict[str, Any]:
        return {n: new for n, new in self.cleaned_data.items() if differ(new, self.seen[n])}

    def full_clean(self) -> None:
        super().full_clean()
        for name, new in self.edits().items() if self.is_bound else ():
            now = self[name].initial
            if differ(now, self.seen[name]) and differ(now, new):
                self.seen[name] = now
                shown = ", ".join(now) if isinstance(now, list) else now
                self.add_error(
                    name,
                    f"Someone else has just set this to “{'' if shown is None else shown}”. "
                    "Save again to replace that with yours.",
                )


def differ(one: Any, other: Any) -> bool:
    """Browsers send a text's line breaks in their own way."""
    if isinstance(one, str) and isinstance(other, str):
        return one.strip().splitlines() != other.strip().splitlines()
    return one != other


def refuse_if_changed(request: HttpRequest, now: str, what: str) -> None:
    """For a row's one menu, whose form sends the value that it began with as `was`."""
    if request.POST.get("was", now) != now:
        raise InputError(f"Someone else has just changed {what}. Nothing was saved.")


def show_once(request: HttpRequest, label: str, secret: str) -> None:
    """Keep a new secret for the page that follows, whose reloading then makes no second one."""
    request.session["secret"] = {"label": label, "value": secret}


def take_secret(request: HttpRequest) -> dict[str, str] | None:
    return request.session.pop("secret", None)
