"""Remove the rows of imports that failed, were cut short or are undone."""

from collections import Counter, defaultdict

import orjson
import polars as pl
from django.core.files.storage import default_storage

from annotations import fields
from annotations.content import uploaded_name
from annotations.database import among, id_chunks, writing
from annotations.imports import added_content
from annotations.imports.media import is_named, normal_path
from annotations.jobs import progress
from annotations.jobs.registry import task
from annotations.models import Import, Item, Job, MediaFile
from annotations.votes import batches, slots
from annotations.votes.lock import locked
from annotations.votes.reading import visible


@task("undo-import")
def undo(job: Job) -> None:
    source = Import.objects.get(pk=job.pk)
    owner = Import.objects.get(pk=source.arguments.get("twin", source.pk))
    if twin := next((each for each in twins(owner) if each != source and not each.undone), None):
        record_undone(source, {"twin": twin.pk})
        return
    progress.report(job, 0.1, "Finding what others have built on")
    stayed = keep_what_is_used(owner) if owner.visible else None  # so that it never disappears
    with locked(owner.project_id or 0):
        progress.record(job, progress=0.4, stage="Removing its rows")
        batches.hide(owner)
        if stayed is not None:
            record_undone(source, +stayed)
    sweep(job)


def twins(owner: Import) -> list[Import]:
    """An import, and those that repeated its file and so wrote no rows of their own."""
    return [owner, *Import.objects.filter(project=owner.project_id, arguments__twin=owner.pk)]


def record_undone(source: Import, stayed: dict[str, int]) -> None:
    with writing():
        report = source.report | {"stayed": stayed}
        Import.objects.filter(pk=source.pk).update(undone=True, report=report)


@task("sweep-imports", tidies=True)
def sweep(job: Job) -> None:
    """Only an exclusive job may sweep: no other import of its project is then being written."""
    assert job.project
    for source in Import.objects.filter(project=job.project, written=True, visible=False):
        keep_what_is_used(source)
        own = MediaFile.objects.filter(project=job.project, source=source)
        others = MediaFile.objects.filter(project=job.project).exclude(source=source)
        paths = [set(rows.values_list("path", flat=True)) for rows in (own, others)]
        for path in paths[0] - paths[1]:
            default_storage.delete(path)
        batches.remove(source)
        fields.find_names_again(job.project)
        slots.recount(job.project.pk)
        with writing():
            progress.record(job)
            Import.objects.filter(pk=source.pk).update(written=False)


def keep_what_is_used(source: Import) -> Counter[str]:
    """Returns how many things of each sort stay."""
    stayed = batches.hand_over(source)
    if source.visible:
        stayed["question"] += batches.keep_a_question(source)
    stayed["content"] = added_content.revert(source)
    if source.kind != Import.Kind.MEDIA:  # to undo one of those is to ask that its files go
        stayed["media file"] = hand_over_media(source)
    return stayed


def hand_over_media(source: Import) -> int:
    """A file that an item names stays as long as the item does, unless another import has it."""
    assert source.project_id
    own = MediaFile.objects.filter(project=source.project_id, source=source)
    others = visible(MediaFile, source.project_id).exclude(source=source)
    files = defaultdict(list)
    for file in own.exclude(name__in=others.values("name")):
        files[file.basename].append(file)
    owners: dict[int, int | None] = {}
    staying = visible(Item, source.project_id).exclude(source=source)
    for chunk in id_chunks(staying) if files else ():
        for content, owner in chunk.values_list("content", "source"):
            names = (uploaded_name(*field) for field in orjson.loads(content).items())
            for path in map(normal_path, filter(None, names)):
                named = (f for f in files[path.rpartition("/")[2]] if is_named(f, path))
                owners |= {file.pk: owner for file in named}
    for owner in set(owners.values()):
        ids = pl.Series([file_id for file_id, its_owner in owners.items() if its_owner == owner])
        for part in among(own, "id", ids):
            with writing():
                part.update(source=owner)
    return len(owners)
