"""Remove the rows of imports that failed, were cut short or are undone."""

import polars as pl
from django.core.files.storage import default_storage
from django.db.models import QuerySet

from annotations import stored
from annotations.database import among, delete_in_chunks, frame, writing
from annotations.imports import added_content
from annotations.jobs import progress
from annotations.models import (
    AddedContent,
    Annotator,
    Decision,
    Gold,
    Import,
    Item,
    Job,
    LabelClass,
    MediaFile,
    Vote,
)
from annotations.queue import counts
from annotations.runs.actions import refresh_run


def undo(job: Job) -> None:
    source = Import.objects.get(pk=job.pk)
    assert source.project
    progress.report(job, 0.1, "Finding what others have built on")
    hand_over(source)  # before hiding it, so that those rows never disappear
    with writing():
        progress.record(job, progress=0.4, stage="Removing its rows")
        Import.objects.filter(pk=source.pk).update(visible=False, undone=True)
        source.project.mark_changed()
    sweep(job)
    refresh_run(source.project)


def sweep(job: Job) -> None:
    """Only an exclusive job may sweep: no other import of its project is then being written."""
    assert job.project
    for source in Import.objects.filter(project=job.project, written=True, visible=False):
        hand_over(source)
        added_content.revert(source)
        own = {"project": job.project, "source": source}
        for path in MediaFile.objects.filter(**own).values_list("path", flat=True):
            default_storage.delete(path)
        for table in (Vote, Gold, AddedContent, MediaFile, Item, Annotator):
            delete_in_chunks(table._default_manager.filter(**own))
        counts.recount(job.project)
        with writing():
            progress.record(job)
            LabelClass.with_hidden.filter(**own).delete()
            Import.objects.filter(pk=source.pk).update(written=False)


def hand_over(source: Import) -> None:
    """Its items, annotators and classes stay if something else uses them, and become that one's."""
    for owner in [None, *stored.visible_imports(source.project)]:
        if owner == source.pk:
            continue
        theirs = {"project": source.project_id, "source": owner}
        votes, gold = Vote.objects.filter(**theirs), Gold.objects.filter(**theirs)
        labelled: list[QuerySet] = [votes, gold]
        if owner is None:
            labelled.append(Decision.objects.filter(project=source.project_id))
        for rows, field, users in (
            (Item.objects.all(), "item_id", [*labelled, AddedContent.objects.filter(**theirs)]),
            (LabelClass.with_hidden.all(), "label_id", labelled),
            (Annotator.objects.all(), "annotator_id", [votes]),
        ):
            used = pl.concat(frame(each.distinct(), {field: stored.ID}) for each in users)
            for part in among(rows.filter(source=source), "id", used[field].unique().drop_nulls()):
                with writing():
                    part.update(source=owner)
