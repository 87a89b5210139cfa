"""Start runs in the background as votes accumulate."""

from datetime import UTC, datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from annotations.adaptive.backlog import behind, last_run
from annotations.database import writing
from annotations.models import Item, Job, Outlook, Project, Run, State
from annotations.models.jobs import UNFINISHED
from annotations.projects.actions import lock
from annotations.runs.actions import start_run
from annotations.stored import queue_votes

QUIET = timedelta(seconds=2)  # a pause in the voting that is worth a run
LONGEST_WAIT = timedelta(seconds=60)  # while votes keep trickling in
# Or sooner: at so many new votes, if a run would read at most so many items and votes for each.
FEWEST_VOTES, ROWS_PER_VOTE = 20, 10
SHORTEST_REST = timedelta(seconds=1)
REST_RATIO = 9  # so a project's runs take a tenth of a worker's time at most
REST_AFTER_FAILURE = timedelta(minutes=2)
LONGEST_REFRESH = timedelta(minutes=5)  # after that its worker is taken to have died


def start_due_runs() -> None:
    """Called every second by each background worker."""
    for project in behind():
        if is_due(project):
            with writing():
                project = lock(project)
                if is_due(project):  # another worker may have been first
                    start_run(project=project, automatic=True)


def is_due(project: Project) -> bool:
    busy = Job.objects.filter(Q(task="run") | Q(exclusive=True), state__in=UNFINISHED)
    if busy.filter(project=project).exists():
        return False
    now, run, votes = timezone.now(), last_run(project), queue_votes(project).order_by("id")
    cast_at = votes.values_list("cast_at", flat=True).last()
    changed_at = max(project.changed_at, cast_at or project.changed_at)
    if run and run.state == State.FAILED:
        return changed_at > run.queued_at and now > run.queued_at + REST_AFTER_FAILURE
    if run and now < rested_at(project, run):
        return False
    news = votes.filter(id__gt=run.last_vote_id if run else 0)
    first_at = news.values_list("cast_at", flat=True).first() or now
    if now > min(changed_at + QUIET, first_at + LONGEST_WAIT):
        return True
    count = news.count()
    spare_rows = ROWS_PER_VOTE * count - (run.vote_count if run else 0)
    items = Item.objects.filter(project=project)
    return count >= FEWEST_VOTES and spare_rows > 0 and not items[spare_rows:].exists()


def rested_at(project: Project, run: Run) -> datetime:
    """A run's time includes the refresh of the items that followed it."""
    assert run.started_at and run.finished_at
    ended = run.finished_at
    refresh = Outlook.objects.filter(project=project, run_number=run.pk)
    for finished_at in refresh.values_list("finished_at", flat=True):
        if finished_at is None:
            return ended + LONGEST_REFRESH
        ended = datetime.fromtimestamp(finished_at, UTC)
    return ended + max(SHORTEST_REST, REST_RATIO * (ended - run.started_at))
