"""Keep the queue's counts true when something other than a vote changes them."""

import polars as pl
from django.contrib.auth.models import User
from django.db.models import Count, OuterRef, Subquery
from django.db.models.functions import Coalesce

from annotations.database import among, id_chunks, writing
from annotations.models import Annotator, Flag, Item, Job, Project, Vote


def recount(project: Project, item_ids: pl.Series | None = None) -> None:
    """Count the filled slots of these items, or of all. Runs on a worker."""
    people = Vote.objects.visible().filter(
        item=OuterRef("id"), annotator__kind=Annotator.Kind.PERSON, annotator__excluded=False
    )
    filled = people.values("item").annotate(n=Count("annotator", distinct=True)).values("n")
    if item_ids is None:
        chunks = id_chunks(Item.objects.filter(project=project), 2000)
    else:
        chunks = among(Item.objects.all(), "id", item_ids)
    for chunk in chunks:
        with writing():
            chunk.update(filled=Coalesce(Subquery(filled), 0))


def recount_job(job: Job) -> None:
    assert job.project
    recount(job.project)


def settings_changed(project: Project, changed: set[str]) -> None:
    """Called in the transaction that saves the settings."""


def member_left(project: Project, user: User) -> None:
    """Called in the transaction that removes the member."""


def annotator_merged(old: Annotator, new: Annotator) -> None:
    """Called before `old` is deleted; its votes are `new`'s already."""
    Flag.objects.filter(annotator=old).update(annotator=new)
