from django.db import models

from annotations.models.runs import Run


class RunSummary(models.Model):
    """A run's headline figures. They are small, and outlive its per-item results."""

    run = models.OneToOneField(Run, on_delete=models.CASCADE, related_name="summary")
    figures = models.JSONField()


class StatisticsBlock(models.Model):
    """Part of a run's table, as Parquet. `annotations.dashboard.tables` writes and reads them."""

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="+")
    table = models.CharField(max_length=20)
    # The range of the table's first column, by which it is sorted.
    first_id = models.BigIntegerField()
    last_id = models.BigIntegerField()
    rows = models.BinaryField()
