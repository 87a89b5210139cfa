"""Which annotator an account votes as."""

from collections.abc import Callable
from itertools import count

from django.contrib.auth.models import User

from aggregator.errors import InputError
from annotations.database import writing
from annotations.jobs.sending import enqueue_chore
from annotations.models import Annotator, Project, Vote
from annotations.queue import counts


def annotator_for(project: Project, user: User) -> Annotator:
    """Made on first use. An imported annotator of the same name is someone else until linked."""
    annotators = Annotator.objects.filter(project=project)
    with writing():
        if annotator := annotators.filter(user=user).first():
            return annotator
        name = free_name(user.username, "account", lambda n: annotators.filter(name=n).exists())
        return annotators.get_or_create(project=project, user=user, defaults={"name": name})[0]


def free_name(name: str, tag: str, taken: Callable[[str], bool]) -> str:
    if not taken(name):
        return name
    tagged = (f"{name} ({tag}{f' {number}' if number > 1 else ''})" for number in count(1))
    return next(candidate for candidate in tagged if not taken(candidate))


def link_annotator(*, project: Project, name: str, user: User) -> None:
    """Declare that an imported name is this account, so that the two count as one person."""
    people = Annotator.objects.visible().filter(project=project, kind=Annotator.Kind.PERSON)
    with writing():
        if not (imported := people.filter(name=name, user=None).first()):
            raise InputError(f"No imported annotator is named {name}, or they are linked already.")
        if own := people.filter(user=user).first():
            if own.imported:
                raise InputError(f"{user.username} is linked to {own.name} already.")
            Vote.objects.filter(annotator=own, source=None).update(annotator=imported)
            counts.annotator_merged(own, imported)
            own.delete()
        # With no source it outlives an undo of the import that named it.
        people.filter(pk=imported.pk).update(user=user, source=None)
        project.mark_changed()
        enqueue_chore(project, "recount")
