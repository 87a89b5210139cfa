"""Write a plan's rows under the import's id, where nothing shows them yet."""

from dataclasses import replace
from pathlib import PurePosixPath

import polars as pl
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotations import stored
from annotations.content import media_type
from annotations.database import WRITE_CHUNK, frame, insert, require_room, writing
from annotations.imports.media_zips import MediaZip
from annotations.imports.plan import Plan, with_ids
from annotations.jobs import progress
from annotations.models import AddedContent, Annotator, Gold, Import, Item, MediaFile, Vote
from annotations.models.imports import Imported
from annotations.projects.classes import add_classes

# Beyond this, shuffled keys make each chunk rewrite thousands of pages of their index.
ITEMS_IN_FILE_ORDER = 250_000


def write(source: Import, plan: Plan) -> None:
    assert source.project
    added = add_classes(
        project=source.project, names=plan.unknown_labels["label"].to_list(), source=source
    )
    classes = stored.classes(source.project)
    classes.extend(pl.DataFrame([(c.pk, c.name) for c in added], classes.schema, orient="row"))
    for archive in plan.archives:
        write_media(source, archive)
    write_added_content(source, plan)
    plan = replace(plan, items=write_items(source, plan), annotators=write_annotators(source, plan))
    write_rows(source, Gold, with_ids(plan, plan.gold, classes).sort("item_id"))
    # In the order of the table's index, which then grows at its end.
    votes = with_ids(plan, plan.answers, classes).sort("item_id", "annotator_id")
    write_rows(source, Vote, votes.select(column for column in votes if column.count()))


def write_rows(source: Import, table: type[Imported], rows: pl.DataFrame) -> None:
    stage = f"Saving {table._meta.verbose_name_plural}"
    for start in range(0, len(rows), WRITE_CHUNK):
        chunk = rows.slice(start, WRITE_CHUNK)
        with writing():
            progress.record(source, progress=start / len(rows), stage=stage)
            insert(table, chunk, project_id=source.project_id, source_id=source.pk)


def write_items(source: Import, plan: Plan) -> pl.DataFrame:
    """The plan's items, with the ids that its answers and gold labels need."""
    people = plan.annotators.filter(~pl.col("excluded"), kind=Annotator.Kind.PERSON.value)
    filling = plan.answers.join(people, on=["worker", "is_clustering"], how="semi")
    new = plan.items.filter(pl.col("item_id").is_null()).join(
        filling.group_by("item").len(), on="item", how="left", maintain_order="left"
    )
    if len(plan.answers) and len(new) > ITEMS_IN_FILE_ORDER:
        new = new.sort("item")
    items = Item.objects.filter(project=source.project_id)
    newest = items.order_by("-id").values_list("id", flat=True).first() or 0
    write_rows(source, Item, new.select("content", key="item", filled=pl.col("len").fill_null(0)))
    if plan.answers.is_empty() and plan.gold.is_empty():
        return plan.items
    # Only imports add items, and a project's imports take turns, so the ids are in this order.
    ids = frame(items.filter(id__gt=newest).order_by("id"), {"id": stored.ID})["id"]
    return plan.items.update(new.select("item").hstack([ids.alias("item_id")]), on="item")


def write_annotators(source: Import, plan: Plan) -> pl.DataFrame:
    new = plan.annotators.filter(pl.col("annotator_id").is_null())
    write_rows(source, Annotator, new.select("name", "kind").unique(maintain_order=True))
    rows = Annotator.objects.filter(project=source.project_id, source=source)
    ids = frame(rows, {"id": stored.ID, "name": pl.String, "kind": pl.String})
    return plan.annotators.update(ids.rename({"id": "annotator_id"}), on=["name", "kind"])


def write_added_content(source: Import, plan: Plan) -> None:
    known = plan.items.drop_nulls("item_id")
    # An items file claims even the items that it adds nothing to, so that they outlive an undo
    # of the import that first brought them.
    rows = known if source.kind == Import.Kind.ITEMS else known.drop_nulls("added")
    write_rows(source, AddedContent, rows.select("item_id", fields=pl.col("added").fill_null("{}")))


def write_media(source: Import, media: MediaZip) -> None:
    files = [
        {
            "name": name,
            "basename": PurePosixPath(name).name,
            "path": f"media/{source.pk}/{digest}",
            "content_type": media_type(name),
            "digest": digest,
        }
        for name, digest in media.digests.items()
    ]
    write_rows(source, MediaFile, pl.DataFrame(files))  # first, so that a sweep finds every file
    for number, (file, entry) in enumerate(zip(files, media.entries.values(), strict=True)):
        progress.report(source, number / len(files), "Unpacking the zip")
        if not default_storage.exists(path := str(file["path"])):
            require_room()
            default_storage.save(path, ContentFile(media.archive.read(entry)))
