from django.db import models

from aggregator.methods import METHODS
from annotations.models.jobs import Job
from annotations.models.questions import Question


class Run(Job):
    question = models.ForeignKey(Question, on_delete=models.CASCADE, related_name="runs")
    method = models.CharField(max_length=40)
    params = models.JSONField(default=dict)
    automatic = models.BooleanField(default=False)
    trial = models.BooleanField(default=False)  # it replaces no results until it is adopted

    # What it read, and when.
    revision = models.BigIntegerField(null=True)  # the question's
    read_at = models.DateTimeField(null=True)
    last_vote_id = models.BigIntegerField(default=0)  # the newest vote from the queue
    item_count = models.PositiveIntegerField(default=0)
    vote_count = models.PositiveIntegerField(default=0)

    converged = models.BooleanField(null=True)
    trace = models.JSONField(default=list)
    pruned = models.BooleanField(default=False)  # it has no per-item results

    @property
    def title(self) -> str:
        return METHODS[self.method].title


class RunSummary(models.Model):
    """A run's headline figures. They are small, and outlive its per-item results."""

    run = models.OneToOneField(Run, on_delete=models.CASCADE, related_name="summary")
    figures = models.JSONField()


class Block(models.Model):
    """Part of one of a run's tables, as Parquet. `annotations.runs.blocks` writes and reads them.

    Results never change, and are read a column at a time, so blocks are far quicker to write,
    sort and prune than a row for each item would be.
    """

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="+")
    table = models.CharField(max_length=20)
    # The range of the table's first column.
    first_id = models.BigIntegerField()
    last_id = models.BigIntegerField()
    rows = models.BinaryField()
