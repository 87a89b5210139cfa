from typing import Self

from django.db import models

from annotations.models.imports import Imported, ImportedQuerySet, bulk_key
from annotations.models.projects import LabelClass


class Item(Imported):
    NO_SLOTS = 1_000_000  # `filled`, for a gold item

    key = models.TextField()
    # A JSON object, field to text. Kept as text because PostgreSQL's jsonb reorders the fields.
    content = models.TextField(default="{}")
    # How many slots are filled, so that the queue can find work through an index. It lags an
    # import by a recount, so the queue counts the votes themselves before it offers an item.
    filled = models.PositiveIntegerField(db_default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="item_key")]
        indexes = [
            models.Index(fields=["project", "id", "filled"], name="item_order"),
            models.Index(fields=["project", "filled", "id"], name="item_slots"),
        ]


class GoldQuerySet(ImportedQuerySet):
    def standing(self) -> Self:
        """Each item's newest visible gold label."""
        newer = Gold.objects.visible().filter(
            item=models.OuterRef("item"), id__gt=models.OuterRef("id")
        )
        return self.visible().filter(~models.Exists(newer))


class Gold(Imported):
    item = bulk_key(Item)
    label = bulk_key(LabelClass, related_name="+")

    objects = GoldQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        indexes = [
            models.Index(fields=["item"], name="gold_item"),
            models.Index(fields=["project", "source", "id"], name="gold_source"),
        ]
