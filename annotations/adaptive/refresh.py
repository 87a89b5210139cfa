from aggregator.result import Result
from annotations.models import Run
from annotations.runs.snapshot import Snapshot


def refresh_items(run: Run, snapshot: Snapshot, result: Result) -> None:
    """Called on the worker once a run has finished and become current."""
