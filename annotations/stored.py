"""A project's stored rows as data frames, with hidden and superseded rows left out."""

from collections.abc import Collection

import polars as pl
from django.db.models import Max, QuerySet

from annotations.database import frame
from annotations.models import Annotator, Decision, Gold, Import, Item, LabelClass, Project, Vote

ID = pl.Int64


def visible_imports(project: Project | None) -> list[int]:
    """Readers take this once, so that an import which lands meanwhile is wholly absent."""
    return list(Import.objects.filter(project=project, visible=True).values_list("id", flat=True))


def queue_votes(project: Project) -> QuerySet[Vote]:
    return Vote.objects.filter(project=project, source=None)


def last_queue_vote(project: Project) -> int:
    return queue_votes(project).aggregate(id=Max("id", default=0))["id"]


def from_imports(imports: Collection[int]) -> pl.Expr:
    return pl.col("source_id").is_null() | pl.col("source_id").is_in(list(imports))


def items(rows: QuerySet[Item], imports: Collection[int]) -> pl.DataFrame:
    """item_id and item (its key), by id."""
    found = frame(rows.order_by("id"), {"id": ID, "key": pl.String, "source_id": ID})
    return found.filter(from_imports(imports)).select(item_id="id", item="key")


def votes(rows: QuerySet[Vote], imports: Collection[int]) -> pl.DataFrame:
    """The standing votes, by item: id, item_id, annotator_id, label_id or cluster, seconds."""
    ids = dict.fromkeys(["id", "source_id", "item_id", "annotator_id", "label_id"], ID)
    found = frame(rows, ids | {"cluster": pl.String, "seconds": pl.Float32})
    return newest(found.filter(from_imports(imports)), "item_id", "annotator_id")


def gold(rows: QuerySet[Gold], imports: Collection[int]) -> pl.DataFrame:
    """item_id and label_id."""
    found = frame(rows, dict.fromkeys(["id", "source_id", "item_id", "label_id"], ID))
    return newest(found.filter(from_imports(imports)), "item_id").select("item_id", "label_id")


def decisions(rows: QuerySet[Decision]) -> pl.DataFrame:
    return frame(rows, {"item_id": ID, "label_id": ID})


def annotators(project: Project | None) -> pl.DataFrame:
    """annotator_id, worker (the name), kind, excluded and imported."""
    schema = {"id": ID, "name": pl.String, "kind": pl.String}
    flags = {"excluded": pl.Boolean, "imported": pl.Boolean}
    found = frame(
        Annotator.objects.visible().filter(project=project).order_by("id"), schema | flags
    )
    return found.rename({"id": "annotator_id", "name": "worker"})


def classes(project: Project | None) -> pl.DataFrame:
    """label_id and label, sorted as text: the order in which the library takes them."""
    found = frame(LabelClass.objects.filter(project=project), {"id": ID, "name": pl.String})
    return found.select(label_id="id", label="name").sort("label")


def newest(rows: pl.DataFrame, *key: str) -> pl.DataFrame:
    last_of_its_key = pl.any_horizontal(pl.col(k).ne_missing(pl.col(k).shift(-1)) for k in key)
    return rows.sort(*key, "id").filter(last_of_its_key)
