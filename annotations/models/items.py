from django.db import models

from annotations.models.imports import Imported


class Item(Imported):
    # `filled`, where every required question has a known label, and where all of those are gold.
    DECIDED, GOLD = 999_999, 1_000_000

    key = models.TextField()
    # A JSON object, field to text. Kept as text because PostgreSQL's jsonb reorders the fields.
    content = models.TextField(default="{}")

    # `votes.slots` keeps these two, so that the queue can find work through an index. They lag an
    # import by a recount, so the queue counts the votes themselves before it offers an item.
    filled = models.PositiveIntegerField(db_default=0)
    has_gold = models.BooleanField(null=True)  # on any question

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="item_key")]
        indexes = [
            models.Index(fields=["project", "id", "filled"], name="item_order"),
            models.Index(fields=["project", "filled", "id"], name="item_slots"),
            models.Index(
                fields=["project", "id"], condition=models.Q(has_gold=True), name="item_gold"
            ),
        ]
