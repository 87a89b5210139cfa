"""The work that jobs can do. Each feature registers its own, and `site.features` loads them."""

from collections.abc import Callable
from dataclasses import dataclass

from annotations.models import Job

Step = Callable[[Job], None]


@dataclass(frozen=True)
class Task:
    work: Step  # it can start again after being killed at any point
    waits: bool  # for the project's exclusive jobs that were queued before it
    tidies: bool  # it changes nothing that a run reads, so only exclusive jobs wait for it
    on_failure: Step | None  # called in the transaction that marks the job as failed


TASKS: dict[str, Task] = {}


def task(
    name: str, *, waits: bool = True, tidies: bool = False, on_failure: Step | None = None
) -> Callable[[Step], Step]:
    def register(work: Step) -> Step:
        TASKS[name] = Task(work, waits, tidies, on_failure)
        return work

    return register
