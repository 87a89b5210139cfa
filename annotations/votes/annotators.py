"""Which annotator an account votes as, and whose votes count."""

from collections.abc import Callable
from itertools import count

import polars as pl
from django.contrib.auth.models import User

from aggregator.errors import InputError
from annotations.database import among
from annotations.models import Annotator, AnnotatorFields, ExpiredLease, Flag, Project, Seat, Skip
from annotations.models.votes import Vote
from annotations.votes import slots
from annotations.votes.lock import locked
from annotations.votes.reading import visible
from annotations.votes.revisions import Change, revise_all


def annotator_for(project: Project, user: User) -> Annotator:
    """Made on first use. An imported annotator of the same name is someone else until linked."""
    annotators = Annotator.objects.filter(project=project)
    with locked(project.pk):
        if annotator := annotators.filter(user=user).first():
            return annotator
        name = free_name(user.username, "account", lambda n: annotators.filter(name=n).exists())
        return Annotator.objects.create(project=project, user=user, name=name)


def free_name(name: str, tag: str, taken: Callable[[str], bool]) -> str:
    if not taken(name):
        return name
    tagged = (f"{name} ({tag}{f' {number}' if number > 1 else ''})" for number in count(1))
    return next(candidate for candidate in tagged if not taken(candidate))


def link_annotator(*, project: Project, name: str, user: User) -> None:
    """Declare that an imported name is this account, so that the two count as one person."""
    people = visible(Annotator, project).filter(kind=Annotator.Kind.PERSON)
    with locked(project.pk):
        if not (imported := people.filter(name=name, user=None).first()):
            raise InputError(f"No imported annotator is named {name}, or they are linked already.")
        if own := people.filter(user=user).first():
            if own.imported:
                raise InputError(f"{user.username} is linked to {own.name} already.")
            Vote.objects.filter(annotator=own, source=None).update(annotator=imported)
            for table in (AnnotatorFields, Seat, Skip, ExpiredLease, Flag):
                table._default_manager.filter(annotator=own).update(annotator=imported)
            own.delete()
        # With no source it outlives an undo of the import that named it.
        Annotator.objects.filter(pk=imported.pk).update(user=user, source=None)
        slots.recount_soon(project.pk)
        revise_all(project.pk, Change.CORRECTION)


def set_excluded(*, project: Project, ids: pl.Series, excluded: bool) -> int:
    """Their votes stay, fill no slots, and runs leave them out. Returns how many were changed."""
    others = visible(Annotator, project).filter(excluded=not excluded)
    with locked(project.pk):
        if changed := sum(part.update(excluded=excluded) for part in among(others, "id", ids)):
            slots.recount_soon(project.pk)
            revise_all(project.pk, Change.CORRECTION)
    return changed
