from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User

from aggregator.errors import InputError
from aggregator.methods import find_method
from annotations.database import writing
from annotations.jobs.sending import enqueue
from annotations.models import Project, Queue, Run, State
from annotations.projects.actions import lock
from annotations.stored import queue_votes


def start_run(
    *,
    project: Project,
    by: User | None = None,
    method: str | None = None,
    params: Mapping[str, Any] | None = None,
    automatic: bool = False,
) -> Run:
    """Without a method or parameters, the run takes the project's."""
    method = method or project.method
    if params is None:
        params = project.params if method == project.method else {}
    run = Run(
        task="run",
        project=project,
        created_by=by,
        method=method,
        params=find_method(method).check(dict(params)),
        automatic=automatic,
        queue=Queue.BACKGROUND if automatic else Queue.INTERACTIVE,
    )
    with writing():
        return enqueue(run)


def refresh_run(project: Project) -> Run | None:
    """Run again, if the project has results that a change has just made wrong."""
    project.refresh_from_db()
    return start_run(project=project) if project.current_run_id else None


def adopt_run(*, run: Run) -> None:
    """Make the run current, and its method the project's."""
    assert run.project
    with writing():
        project = lock(run.project)
        run.refresh_from_db()
        if run.state != State.DONE or run.pruned:
            raise InputError("Only a finished run whose results are still kept can be adopted.")
        make_current(project, run)


def make_current(project: Project, run: Run) -> None:
    defaults = find_method(run.method).check({})
    project.current_run, project.method = run, run.method
    # Only what was chosen, so that a later release's better defaults apply.
    project.params = {name: value for name, value in run.params.items() if value != defaults[name]}
    project.save(update_fields=["current_run", "method", "params"])


def news_since(run: Run) -> tuple[int, bool]:
    """How many votes the queue has had since the run, and whether anything else has changed."""
    assert run.project and run.read_at
    cast = queue_votes(run.project).filter(id__gt=run.last_vote_id)
    return cast.count(), run.project.changed_at > run.read_at
