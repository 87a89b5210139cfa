from django.db import models

from annotations.models.annotators import Annotator
from annotations.models.imports import bulk_key
from annotations.models.items import Item
from annotations.models.projects import Project


class Seat(models.Model):
    """An annotator's place in the queue. It changes only under the project's lock."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, db_index=False, related_name="+")
    annotator = models.OneToOneField(Annotator, on_delete=models.CASCADE, related_name="seat")

    # The items that are leased to them. Times are in seconds since the epoch.
    current = bulk_key(Item, null=True, related_name="+")
    upcoming = bulk_key(Item, null=True, related_name="+")
    leased_until = models.FloatField(null=True)
    current_since = models.FloatField(default=0)

    # Up to these ids there is nothing for them, so no search looks there again.
    item_cursor = models.BigIntegerField(default=0)
    requeued_cursor = models.BigIntegerField(default=0)
    gold_cursor = models.BigIntegerField(default=0)
    cursor_cap = models.PositiveIntegerField(default=0)  # the votes per item that this holds for

    labelled = models.PositiveIntegerField(default=0)
    qualified = models.BooleanField(default=False)
    paused = models.BooleanField(default=False)
    scored_after = models.BigIntegerField(default=0)  # a vote's id: resuming starts a new score

    # What `labelled` should come to, and its value when that was estimated.
    goal = models.PositiveIntegerField(null=True)
    goal_set_at = models.PositiveIntegerField(default=0)

    # The last request that was numbered by its sender.
    sender = models.CharField(max_length=40, blank=True)
    sequence = models.BigIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["project", "leased_until"], name="seat_leases")]


class RequeuedItem(models.Model):
    """An item to offer out of order: a slot was freed, perhaps behind someone's cursor."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, db_index=False, related_name="+")
    item = bulk_key(Item, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item"], name="requeued_item")]
        indexes = [models.Index(fields=["project", "id"], name="requeued_order")]


class Unanswered(models.Model):
    annotator = models.ForeignKey(
        Annotator, on_delete=models.CASCADE, db_index=False, related_name="+"
    )
    item = bulk_key(Item, related_name="+")

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(fields=["annotator", "item"], name="%(class)s_once")]


class Skip(Unanswered):
    """The item is not offered to this annotator again, until they ask for it."""


class ExpiredLease(Unanswered):
    """The annotator lost their lease, but may have the item on screen: a late vote is kept."""


class Flag(models.Model):
    """An annotator's request that a reviewer look at an item. A later decision settles it."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="flags")
    item = models.ForeignKey(Item, on_delete=models.CASCADE, related_name="flags")
    annotator = models.ForeignKey(Annotator, on_delete=models.CASCADE, related_name="+")
    comment = models.TextField(blank=True, max_length=2000)
    raised_at = models.DateTimeField(auto_now=True)
