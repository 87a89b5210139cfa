from django.db import models

from annotations.models.projects import Project
from annotations.models.questions import Question


class OpenItem(models.Model):
    """An item of an adaptive project that has not retired. Its id is the item's."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, db_index=False, related_name="+")
    rank = models.IntegerField()  # the highest is served first; see `queue.adaptive.ranks`
    paid = models.PositiveIntegerField()  # people's votes, on the open question that has fewest

    class Meta:
        indexes = [models.Index(fields=["project", "rank", "id", "paid"], name="open_item_rank")]


class Ranking(models.Model):
    """The latest refresh of an adaptive project's open items."""

    project = models.OneToOneField(Project, on_delete=models.CASCADE, primary_key=True)
    read_at = models.FloatField()  # seconds since 1970; this also names the refresh
    ready = models.BooleanField(default=False)  # every item has been ranked at least once
    forecast = models.BigIntegerField(default=0)  # the votes spent once every item has retired


class StoredReliabilities(models.Model):
    """What that refresh learnt about one question. `queue.adaptive.reliabilities` packs it."""

    question = models.OneToOneField(Question, on_delete=models.CASCADE, primary_key=True)
    arrays = models.BinaryField()
