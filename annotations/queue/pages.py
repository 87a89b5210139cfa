from itertools import zip_longest
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST, require_safe

from annotations.access import UserRequest, project_page
from annotations.models import Annotator, LabelClass, Project, Question, Role
from annotations.queue import checks
from annotations.votes.reading import classes_of, visible

DIGITS = list("1234567890")


@project_page(Role.ANNOTATOR)
@require_safe
@never_cache
@gzip_page
def label(request: UserRequest, project: Project) -> HttpResponse:
    """The page holds no item: its script asks for one, so a prefetch of the page claims nothing."""
    questions = [
        {"question": question, **choices_for(list(classes_of(question)))}
        for question in visible(Question, project)
    ]
    context = {
        "project": project,
        "questions": questions,
        # Letters are typed into a type-ahead, so beside one they are commands only with Alt.
        "alt": "Alt+" if any(each["many"] for each in questions) else "",
        "any_keyed": not all(each["many"] for each in questions),
    }
    return render(request, "queue/label.html", context)


def choices_for(classes: list[LabelClass]) -> dict[str, Any]:
    return {
        "choices": list(zip_longest(classes, keys_for([each.name for each in classes]))),
        "many": len(classes) > len(DIGITS),
        "terse": all(len(each.name) <= 3 and not each.description for each in classes),
        "described": [each for each in classes if each.description],
    }


def keys_for(names: list[str]) -> list[str]:
    """Classes that are digits, as ratings are, have themselves as keys. Too many have none."""
    if len(names) > len(DIGITS):
        return []
    return names if set(names) <= set(DIGITS) else DIGITS[: len(names)]


@project_page(Role.ADMIN)
@require_POST
def resume_annotator(request: UserRequest, project: Project, annotator_id: int) -> HttpResponse:
    annotator = get_object_or_404(Annotator, project=project, id=annotator_id)
    checks.resume(annotator)
    messages.success(request, f"{annotator.name} can label again, with a fresh gold score.")
    return redirect("people", project.pk)
