from django.db import models

from aggregator.methods import METHODS
from annotations.models.jobs import Job


class Run(Job):
    method = models.CharField(max_length=40)
    params = models.JSONField(default=dict)
    automatic = models.BooleanField(default=False)

    # What it read, and when.
    read_at = models.DateTimeField(null=True)
    last_vote_id = models.BigIntegerField(default=0)  # the newest vote from the queue
    item_count = models.PositiveIntegerField(default=0)
    vote_count = models.PositiveIntegerField(default=0)
    classes = models.JSONField(default=list)  # [[id, name]], in the order of its probabilities

    converged = models.BooleanField(null=True)
    trace = models.JSONField(default=list)
    pruned = models.BooleanField(default=False)  # its per-item results are gone

    @property
    def title(self) -> str:
        return METHODS[self.method].title


class ResultBlock(models.Model):
    """A run's results for a range of items, as Parquet. `annotations.runs.results` reads them.

    Results never change, and are read a column at a time, so blocks are far quicker to write,
    sort and prune than a row for each item would be.
    """

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="blocks")
    first_item_id = models.BigIntegerField()
    last_item_id = models.BigIntegerField()
    labels = models.BinaryField()
    probabilities = models.BinaryField()
