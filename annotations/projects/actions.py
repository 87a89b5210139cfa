from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User

from aggregator.errors import InputError
from aggregator.formats.labels import class_key
from annotations.access import require_site_admin
from annotations.database import writing
from annotations.models import Member, Project, Question, Role
from annotations.queue import counts
from annotations.runs.actions import set_method
from annotations.votes import questions as asking
from annotations.votes.lock import locked
from annotations.votes.questionnaire import questions_of

SETTINGS = [
    "name",
    "instructions",
    "votes_per_item",
    "hold_minutes",
    "gold_rate",
    "qualifying_items",
    "min_gold_score",
    "budget",
    "adaptive",
    "target_confidence",
    "min_votes",
    "max_votes",
    "automatic_runs",
    "hidden_fields",
]
Spec = Mapping[str, Any]  # a question's fields, with its `classes`


def create_project(*, by: User | None, questions: Sequence[Spec], **settings: Any) -> Project:
    """`by` is None for the demo, which exists before any account does."""
    if by:
        require_site_admin(by)
    project = Project(**settings)
    check_settings(project)
    with writing():
        project.save()
        set_questions(project=project, specs=questions)
        if by:
            Member.objects.create(project=project, user=by, role=Role.ADMIN)
    project.refresh_from_db()
    return project


def update_project(*, project: Project, **settings: Any) -> None:
    with locked(project.pk):
        project.refresh_from_db()
        changed = {name for name in settings if getattr(project, name) != settings[name]}
        for name in changed:
            setattr(project, name, settings[name])
        check_settings(project)
        project.save(update_fields=changed)
        counts.settings_changed(project, changed)


def check_settings(project: Project) -> None:
    project.clean_fields()
    if project.min_votes > project.max_votes:
        raise InputError("The fewest votes for an item cannot be more than the most.")


def add_question(*, project: Project, classes: Sequence[str] = (), **fields: Any) -> Question:
    method = {name: fields.pop(name, None) for name in ("method", "params")}
    with locked(project.pk):
        question = asking.add_question(project=project, classes=classes, **fields)
        set_method(question=question, **method)
    return question


def update_question(*, question: Question, classes: Sequence[str] = (), **fields: Any) -> None:
    method = {name: fields.pop(name, None) for name in ("method", "params")}
    with locked(question.project_id):
        question.refresh_from_db()
        asking.edit_question(question=question, **fields)
        if classes:
            asking.set_classes(question=question, names=classes)
        set_method(question=question, **method)


def set_questions(*, project: Project, specs: Sequence[Spec]) -> None:
    """Add, change and reorder, by key. A missing question is refused: its votes would go."""
    if not specs:
        raise InputError(asking.NEEDS_A_REQUIRED_ONE)
    with locked(project.pk):
        known = {class_key(question.key): question for question in questions_of(project)}
        # The required ones first, so that the project is never without one.
        for place, spec in sorted(enumerate(specs), key=lambda each: bool(each[1].get("optional"))):
            if question := known.pop(class_key(spec["key"]), None):
                update_question(question=question, position=place, **spec)
            else:
                add_question(project=project, position=place, **spec)
        for question in known.values():
            raise InputError(
                f"`questions` lacks “{question.key}”. Delete it by its id, if it should go."
            )
