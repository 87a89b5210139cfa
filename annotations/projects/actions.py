from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User

from aggregator.errors import InputError
from annotations.access import require_site_admin
from annotations.database import writing
from annotations.models import Member, Project, Role
from annotations.projects.classes import add_classes
from annotations.queue import counts

SETTINGS = [
    "name",
    "question",
    "instructions",
    "ordered",
    "votes_per_item",
    "hold_minutes",
    "gold_rate",
    "qualifying_items",
    "min_gold_score",
    "adaptive",
    "target_confidence",
    "budget",
    "min_votes",
    "max_votes",
    "automatic_runs",
]


def create_project(*, by: User | None, classes: Sequence[str], **settings: Any) -> Project:
    """`by` is None for the demo, which exists before any account does."""
    if by:
        require_site_admin(by)
    project = Project(**settings)
    check_settings(project)
    with writing():
        project.save()
        add_classes(project=project, names=classes)
        if by:
            Member.objects.create(project=project, user=by, role=Role.ADMIN)
    return project


def update_project(*, project: Project, **settings: Any) -> Project:
    with writing():
        before = lock(project)
        for name in SETTINGS:
            setattr(project, name, settings.get(name, getattr(before, name)))
        check_settings(project)
        changed = {name for name in SETTINGS if getattr(project, name) != getattr(before, name)}
        project.save(update_fields=changed)
        counts.settings_changed(project, changed)
    return project


def lock(project: Project) -> Project:
    """The project as it is now, held until the transaction ends."""
    return Project.objects.select_for_update(no_key=True).get(pk=project.pk)


def check_settings(project: Project) -> None:
    project.clean_fields()
    if project.min_votes > project.max_votes:
        raise InputError("The fewest votes for an item cannot be more than the most.")
