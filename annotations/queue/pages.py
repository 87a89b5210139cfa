import re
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
from annotations.votes.questionnaire import fingerprint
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
        "version": fingerprint(project.pk, project.questions_version),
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
    """A class that is a digit, or alone begins with it, has that key. Too many have none."""
    if len(names) > len(DIGITS):
        return []
    leading = [found[0] if (found := re.match(r"[0-9](?![0-9.,])", name)) else "" for name in names]
    own = [
        d if d == name or leading.count(d) == 1 else ""
        for name, d in zip(names, leading, strict=True)
    ]
    free = (digit for digit in DIGITS if digit not in own)
    return [key or next(free) for key in own]


@project_page(Role.ADMIN)
@require_POST
def resume_annotator(request: UserRequest, project: Project, annotator_id: int) -> HttpResponse:
    annotator = get_object_or_404(Annotator, project=project, id=annotator_id)
    if not checks.resume(annotator):
        messages.info(request, f"{annotator.name} was not paused any more.")
    elif obstacle := checks.other_obstacle(annotator):
        messages.warning(
            request, f"{annotator.name} has a fresh gold score, but cannot label: {obstacle}."
        )
    else:
        messages.success(request, f"{annotator.name} can label again, with a fresh gold score.")
    return redirect("people", project.pk)
