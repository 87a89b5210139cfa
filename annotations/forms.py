from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.forms import BaseForm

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
