from django.db import models

from annotations.models.projects import Project


class OpenItem(models.Model):
    """An item of an adaptive project that has not retired. Its id is the item's."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, db_index=False, related_name="+")
    rank = models.IntegerField()  # the highest is served first; see `adaptive.ranks`
    paid = models.PositiveIntegerField()  # people's votes

    class Meta:
        indexes = [models.Index(fields=["project", "rank", "id", "paid"], name="open_item_rank")]


class Outlook(models.Model):
    """What the latest refresh learnt about an adaptive project. Times are seconds since 1970."""

    project = models.OneToOneField(Project, on_delete=models.CASCADE, primary_key=True)
    read_at = models.FloatField()  # when it read the votes; this also names the refresh
    finished_at = models.FloatField(null=True)
    run_number = models.BigIntegerField(default=0)  # the id of the run that it followed, if any
    forecast = models.BigIntegerField(default=0)  # the votes spent once every item has retired
    trust = models.BinaryField()  # `adaptive.trust` writes and reads it
