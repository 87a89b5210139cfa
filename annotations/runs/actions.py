"""Start runs, and choose whose results a question has."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any

import polars as pl
from django.contrib.auth.models import User
from django.db.models import Q
from django.dispatch import Signal, receiver

from aggregator.errors import InputError
from aggregator.methods import find_method
from annotations.database import writing
from annotations.jobs.dispatch import enqueue
from annotations.models import Item, Project, Question, Queue, Run, State
from annotations.models.jobs import UNFINISHED
from annotations.runs import blocks
from annotations.runs.freshness import is_behind, predates_correction
from annotations.runs.results import GIVEN
from annotations.votes import decisions, reading, revisions
from annotations.votes.lock import locked
from annotations.votes.rules import Where, visible

became_current = Signal()  # with `run`, in the transaction that makes it so
Params = Mapping[str, Any]


def start_runs(
    questions: Sequence[Question],
    *,
    by: User | None = None,
    method: str | None = None,
    params: Params | None = None,
    trial: bool | None = None,
    automatic: bool = False,
) -> list[Run]:
    """One for each question. The last one waits for the others, so it stands for them all.

    Without a method or parameters, a run takes its question's. Unless `trial` says, a run is one
    if its method is not the question's.
    """
    runs: list[Run] = []
    with writing():
        for question in questions:
            run = Run(task="run", project_id=question.project_id, question=question, created_by=by)
            run.method, run.params = _checked(question, method or question.method, params)
            run.trial = run.method != question.method if trial is None else trial
            run.automatic = automatic
            run.queue = Queue.BACKGROUND if automatic else Queue.INTERACTIVE
            # Only someone who asks for this one question is told that it has no votes.
            run.arguments = {"may_be_empty": len(questions) > 1 or not by}
            if question is questions[-1]:
                run.arguments["after"] = [earlier.pk for earlier in runs]
            runs.append(enqueue(run))
    return runs


def aggregate_all(project: Project, **options: Any) -> list[Run]:
    return start_runs(list(reading.visible(Question, project)), **options)


def _checked(question: Question, name: str, params: Params | None) -> tuple[str, dict[str, Any]]:
    method = find_method(name)
    if question.kind not in method.kinds:
        raise InputError(f"{method.title} cannot aggregate a question of the kind {question.kind}.")
    if params is None:
        params = question.params if name == question.method else {}
    return name, method.check(dict(params))


def differs(question: Question, method: str, params: Params | None) -> bool:
    """Whether a run with these would be another than the question's own."""
    return _checked(question, method, params) != _checked(question, question.method, None)


def adopt_run(*, run: Run, by: User | None = None) -> Run:
    """Give its question the run's method. Returns the run that the labels come, or will come, from.

    Results that count something which has since been taken away are never made current.
    """
    assert run.project_id
    with locked(run.project_id):
        run.refresh_from_db()
        question = Question.objects.get(pk=run.question_id)
        if run.state != State.DONE or run.pruned:
            raise InputError("Only a finished run whose results are still kept can be adopted.")
        switch_method(question, run.method, run.params)
        if predates_correction(run, question):
            return start_runs([question], by=by)[0]
        run.trial = False
        run.save(update_fields=["trial"])
        make_current(question, run)
        if is_behind(run, question):
            start_runs([question], by=by)
    return run


def set_method(*, question: Question, method: str | None, params: Params | None) -> None:
    with locked(question.project_id):
        if differs(question, method or question.method, params):
            switch_method(question, *_checked(question, method or question.method, params))
            revisions.revise([question.pk], revisions.Change.CORRECTION)


def switch_method(question: Question, method: str, params: Params) -> None:
    """Runs that are under way with the earlier method must not bring it back."""
    question.runs.filter(state__in=UNFINISHED).update(trial=True)
    take_method(question, method, params)


def take_method(question: Question, method: str, params: Params) -> None:
    defaults = find_method(method).check({})
    # Only what was chosen, so that a later release's better defaults apply.
    question.params = {name: value for name, value in params.items() if value != defaults[name]}
    question.method = method
    question.save(update_fields=["method", "params"])


def make_current(question: Question, run: Run) -> None:
    question.current_run = run
    question.save(update_fields=["current_run"])
    became_current.send(None, run=run)


@receiver(revisions.corrected)
def run_afresh(question_ids: Collection[int], **_: Any) -> None:
    """Results that a change has made wrong are replaced unasked."""
    due = []
    for question in Question.objects.filter(Where(visible), id__in=question_ids):
        waiting = question.runs.filter(state=State.QUEUED, trial=False, automatic=False)
        if question.runs.exists() and not waiting.exists():
            due.append(question)
    start_runs(due)


@receiver(decisions.decided)
def replace_given_label(question: Question, item_id: int, **_: Any) -> None:
    """A run has no result for an item whose label it was given. One is due if that has gone."""
    on = Item.objects.filter(pk=item_id)
    if len(reading.decisions(question, on)) or len(reading.gold(question, on=on)):
        return
    run = Question.objects.get(pk=question.pk).current_run
    given = blocks.rows_of(run, "labels", item_id).filter(pl.col("status") == GIVEN)
    if len(given) or question.runs.filter(state=State.RUNNING, trial=False).exists():
        run_afresh([question.pk])


def last_started(project: Project, since: datetime) -> Run | None:
    """The run to follow after a change: the last one that reads, or has read, later than it."""
    own = Run.objects.filter(project=project, trial=False, automatic=False)
    return own.filter(Q(read_at__gte=since) | Q(state__in=UNFINISHED)).order_by("pk").last()
