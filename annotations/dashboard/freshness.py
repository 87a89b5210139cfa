from typing import Any

from annotations.models import Project, Run, State
from annotations.models.jobs import UNFINISHED
from annotations.runs.actions import news_since


def freshness(project: Project) -> dict[str, Any]:
    """For dashboard/freshness.html: whether what the pages show is behind, and why."""
    runs = Run.objects.filter(project=project).defer("trace", "classes").order_by("-pk")
    last = runs.filter(state__in=[State.DONE, State.FAILED]).first()
    new_votes, changed = 0, False
    if run := project.current_run:
        run.project = project
        new_votes, changed = news_since(run)
    return {
        "under_way": runs.filter(state__in=UNFINISHED).first(),
        "failed": last if last and last.state == State.FAILED else None,
        "new_votes": new_votes,
        "changed": changed,
    }
