import polars as pl

from aggregator.result import Result
from annotations import stored
from annotations.models import Project, Run
from annotations.runs.snapshot import Snapshot


def record_statistics(run: Run, snapshot: Snapshot, result: Result) -> None:
    """Called on the worker before the run is shown; again if an attempt was cut short."""


def prune_statistics(run: Run) -> None:
    """Called when a run's per-item results are dropped."""


def annotator_report(project: Project) -> pl.DataFrame:
    """One row for each annotator, for the annotators export."""
    return stored.annotators(project).select("kind", name="worker")
