"""Write a plan's rows under the import's id, where nothing shows them yet."""

from pathlib import PurePosixPath

import polars as pl
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotations.content import media_type
from annotations.database import ID, frame, require_room
from annotations.imports import added_content
from annotations.imports.media_zips import MediaZip
from annotations.imports.plan import Plan, with_ids
from annotations.jobs import progress
from annotations.models import Annotator, AnnotatorFields, Import, Item, MediaFile, Question
from annotations.votes import batches, questions, slots
from annotations.votes.batches import write_rows

# Beyond this, shuffled keys make each chunk rewrite thousands of pages of their index.
ITEMS_IN_FILE_ORDER = 250_000


def write(source: Import, plan: Plan) -> pl.Series:
    """Returns the ids of the items whose slots must be counted once the rows are shown."""
    meanings = write_classes(source, plan)
    for archive in plan.archives:
        write_media(source, archive)
    added_content.write(source, plan.items)
    annotators = write_annotators(source, plan)
    items = write_items(source, plan, annotators)
    gold, votes = (
        with_ids(rows, items, annotators, meanings) for rows in (plan.gold, plan.answers)
    )
    batches.write_gold(source, gold)
    batches.write_votes(source, pl.concat([votes, plan.withdrawn], how="diagonal"))
    voted = votes["item_id"].unique()
    if counts_new_items(source):
        voted = voted.filter(voted.is_in(plan.items["item_id"].implode()))
    return pl.concat([gold["item_id"], voted])


def counts_new_items(source: Import) -> bool:
    """With one question, a new item's slots are its people's votes, which spares a recount."""
    return Question.objects.filter(project=source.project_id).count() == 1


def write_classes(source: Import, plan: Plan) -> pl.DataFrame:
    """The plan's meanings, with the ids of the questions and classes that this adds."""
    assert source.project
    added = []
    for key, question_id, name in (
        plan.meanings.join(plan.unknown_labels, on="key", how="semi", maintain_order="left")
        .drop_nulls("class_name")
        .unique("key", maintain_order=True, keep="first")["key", "question_id", "question"]
        .rows()
    ):
        if question_id:
            question = Question.objects.get(pk=question_id)
        else:
            new = {"key": key, "prompt": name[:500], "source": source}
            question = questions.add_question(project=source.project, classes=[], **new)
        names = plan.unknown_labels.filter(key=key)["label"].to_list()
        classes = questions.add_classes(question=question, names=names, source=source)
        added += [(key, each.name, question.pk, each.pk) for each in classes]
    schema = plan.meanings["key", "class_name", "question_id", "label_id"].schema
    return plan.meanings.update(pl.DataFrame(added, schema, orient="row"), on=["key", "class_name"])


def write_items(source: Import, plan: Plan, annotators: pl.DataFrame) -> pl.DataFrame:
    """The plan's items, with the ids that its answers and gold labels need."""
    assert source.project_id
    people = annotators.filter(
        pl.col("annotator_id").is_in(slots.fillers(source.project_id).implode())
    )
    filling = plan.answers.join(people, on=["worker", "is_clustering"], how="semi")
    new = plan.items.filter(pl.col("item_id").is_null()).join(
        filling.group_by("item").len(), on="item", how="left", maintain_order="left"
    )
    if len(plan.answers) and len(new) > ITEMS_IN_FILE_ORDER:
        new = new.sort("item")
    items = Item.objects.filter(project=source.project_id)
    newest = items.order_by("-id").values_list("id", flat=True).first() or 0
    filled = pl.col("len").fill_null(0) if counts_new_items(source) else pl.lit(0)
    write_rows(source, Item, new.select("content", key="item", filled=filled))
    if plan.answers.is_empty() and plan.gold.is_empty():
        return plan.items
    # Only imports add items, and a project's run one at a time, so the ids are in this order.
    ids = frame(items.filter(id__gt=newest).order_by("id"), {"id": ID})["id"]
    return plan.items.update(new.select("item").hstack([ids.alias("item_id")]), on="item")


def write_annotators(source: Import, plan: Plan) -> pl.DataFrame:
    new = plan.annotators.filter(pl.col("annotator_id").is_null())
    write_rows(source, Annotator, new.select("name", "kind").unique(maintain_order=True))
    rows = Annotator.objects.filter(project=source.project_id, source=source)
    ids = frame(rows, {"id": ID, "name": pl.String, "kind": pl.String})
    annotators = plan.annotators.update(ids.rename({"id": "annotator_id"}), on=["name", "kind"])
    write_rows(source, AnnotatorFields, annotators["annotator_id", "fields"].drop_nulls())
    return annotators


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
