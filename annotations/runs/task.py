"""A run, on the worker."""

from django.utils import timezone

from aggregator import aggregate
from annotations.jobs import progress
from annotations.jobs.registry import task
from annotations.models import Job, Question, Run, State
from annotations.runs import blocks, results
from annotations.runs.actions import make_current, take_method
from annotations.runs.snapshot import Snapshot, take_snapshot
from annotations.runs.statistics import record_statistics
from annotations.votes.lock import locked
from annotations.votes.reading import last_queue_vote

KEPT_RUNS = 8
KEPT_AUTOMATIC_RUNS = 3
OUTCOME = ["item_count", "vote_count", "converged", "trace", "pruned"]


@task("run")
def aggregate_question(job: Job) -> None:
    run = Run.objects.get(pk=job.pk)
    question = begin(run)
    snapshot = take_snapshot(question)
    run.item_count, run.vote_count = len(snapshot.items), len(snapshot.votes.item)
    if not run.vote_count:  # labels must not outlive the last of the votes behind them
        with locked(question.project_id):
            Question.objects.filter(pk=question.pk, current_run__lt=run.pk).update(current_run=None)
    run.pruned = not run.vote_count and run.arguments.get("may_be_empty", False)
    if not run.pruned:
        compute(run, question, snapshot)
    with locked(question.project_id):
        progress.finish(run)
        run.save(update_fields=OUTCOME)
        if not run.pruned:
            publish(Run.objects.select_related("question").get(pk=run.pk))
    job.state = run.state
    prune(question)


def begin(run: Run) -> Question:
    """The lock lets a write that is under way finish, so that the revision is of what is read."""
    assert run.project_id
    with locked(run.project_id):
        progress.record(run, progress=0.02, stage="Reading the votes")
        blocks.delete(run)  # an earlier attempt's
        question = Question.objects.get(pk=run.question_id)
        run.revision, run.read_at = question.revision, timezone.now()
        run.last_vote_id = last_queue_vote(run.project_id)
        run.save(update_fields=["revision", "read_at", "last_vote_id"])
    return question


def compute(run: Run, question: Question, snapshot: Snapshot) -> None:
    def on_iteration(iteration: int, most: int) -> None:
        progress.report(run, 0.3 + 0.45 * iteration / most, "Weighing the annotators")

    result = aggregate(snapshot.votes, run.method, progress=on_iteration, **run.params)
    run.converged, run.trace = result.converged, [step._asdict() for step in result.trace]
    progress.report(run, 0.75, "Saving the labels")
    results.store(run, snapshot, result)
    progress.report(run, 0.8, "Measuring agreement")
    record_statistics(run, question, snapshot, result)


def publish(run: Run) -> None:
    """A trial gives labels only to a question that has none."""
    question, current = run.question, run.question.current_run
    if current and (run.trial or (run.revision, run.pk) < (current.revision, current.pk)):
        return
    if not run.trial:
        take_method(question, run.method, run.params)
    make_current(question, run)


def prune(question: Question) -> None:
    """Keep per-item results for the current run and the latest few, so they cannot pile up."""
    with locked(question.project_id):
        question.refresh_from_db(fields=["current_run"])
        ended = question.runs.filter(state__in=[State.DONE, State.FAILED])
        others = ended.exclude(pk=question.current_run_id or 0).order_by("-pk")
        for run in others.filter(automatic=True)[KEPT_AUTOMATIC_RUNS:]:
            run.delete()
        whole = others.filter(pruned=False)
        old = whole.filter(automatic=False, state=State.DONE)[KEPT_RUNS:]
        for run in [*old, *whole.filter(state=State.FAILED)]:
            blocks.delete(run)
            run.pruned = True
            run.save(update_fields=["pruned"])
