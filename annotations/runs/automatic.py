"""Start runs in the background as votes accumulate."""

from datetime import datetime, timedelta

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from annotations.models import Item, Job, Question, Run, State
from annotations.models.jobs import UNFINISHED
from annotations.runs.actions import start_runs
from annotations.votes import reading, rules
from annotations.votes.lock import locked

QUIET = timedelta(seconds=2)  # a pause in the voting that is worth a run
LONGEST_WAIT = timedelta(seconds=60)  # while votes keep trickling in
# Or sooner: at so many new votes, if a run would read at most so many items and votes for each.
FEWEST_VOTES, ROWS_PER_VOTE = 20, 10
SHORTEST_REST = timedelta(seconds=1)
REST_RATIO = 9  # so a project's runs take a tenth of a worker's time at most
REST_AFTER_FAILURE = timedelta(minutes=2)


def behind() -> QuerySet[Question]:
    """The questions with automatic runs whose revision no run has read."""
    ended = Run.objects.filter(trial=False, state__in=[State.DONE, State.FAILED])
    return Question.objects.filter(
        Q(project__adaptive=True) | Q(project__automatic_runs=True),
        ~Exists(ended.filter(question=OuterRef("pk"), revision=OuterRef("revision"))),
        rules.Where(rules.visible),
        project__deleted=False,
    ).exclude(current_run__revision=F("revision"))


def start_due_runs() -> None:
    """Called every second by each background worker."""
    for project_id in set(behind().values_list("project", flat=True)):
        if due(project_id):
            with locked(project_id):  # another worker may have been first
                start_runs(due(project_id), automatic=True)


def is_busy(project_id: int) -> bool:
    jobs = Job.objects.filter(project=project_id, state__in=UNFINISHED)
    return jobs.exclude(task="preview").exists()


def last_runs(questions: list[Question]) -> list[Run]:
    """Trials say nothing about a question's own method."""
    found = (q.runs.filter(trial=False).defer("trace").order_by("pk").last() for q in questions)
    return [run for run in found if run]


def due(project_id: int) -> list[Question]:
    if is_busy(project_id) or not reading.has_votes(project_id):
        return []
    questions = list(behind().filter(project=project_id))
    runs, now = last_runs(questions), timezone.now()
    if not questions or (runs and now < rested_at(runs)):
        return []
    news = reading.queue_votes_after(project_id, min((r.last_vote_id for r in runs), default=0))
    first_at = news.values_list("cast_at", flat=True).first() or now
    if now > min(max(q.revised_at for q in questions) + QUIET, first_at + LONGEST_WAIT):
        return questions
    count = news.count()
    spare_rows = ROWS_PER_VOTE * count - sum(run.vote_count for run in runs)
    items = Item.objects.filter(project=project_id)
    worth_it = count >= FEWEST_VOTES and spare_rows > 0 and not items[spare_rows:].exists()
    return questions if worth_it else []


def rested_at(runs: list[Run]) -> datetime:
    spans = [(run.started_at or run.queued_at, run.finished_at or run.queued_at) for run in runs]
    rest = max(SHORTEST_REST, REST_RATIO * sum((end - start for start, end in spans), timedelta()))
    if any(run.state == State.FAILED for run in runs):
        rest = max(rest, REST_AFTER_FAILURE)
    return max(end for _, end in spans) + rest


def run_is_coming(project_id: int) -> bool:
    """After a failure nobody is kept waiting, since the next run may fail as well."""
    if is_busy(project_id):
        return True
    questions = list(behind().filter(project=project_id))
    failed = any(run.state == State.FAILED for run in last_runs(questions))
    return bool(questions) and not failed and reading.has_votes(project_id)
