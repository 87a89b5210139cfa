"""Whether a question's results are out of date: its revision against the one that its run read."""

from dataclasses import dataclass

from annotations.models import Question, Run, State
from annotations.models.jobs import UNFINISHED
from annotations.votes import reading

OUT_OF_DATE_HEADER = "Tallyard-Out-Of-Date"  # true or false, on each reply that holds results


def is_behind(run: Run, question: Question) -> bool:
    return run.revision != question.revision


def predates_correction(run: Run, question: Question) -> bool:
    """Whether it counted something that has been taken away since."""
    return (run.revision or 0) < question.correction_revision


def out_of_date(question: Question) -> bool:
    """Without results, whether anything has come since the last run that found no votes."""
    if question.current_run:
        return is_behind(question.current_run, question)
    seen = question.runs.filter(state=State.DONE, revision=question.revision)
    return question.revision > 0 and not seen.exists()


@dataclass(frozen=True)
class Freshness:
    question: Question
    out_of_date: bool
    only_decisions: bool  # which the final labels include anyway
    new_votes: int
    under_way: Run | None
    failed: Run | None


def freshness(question: Question) -> Freshness:
    run, behind = question.current_run, out_of_date(question)
    own = Run.objects.filter(question=question, trial=False).defer("trace").order_by("-pk")
    last = own.filter(state__in=[State.DONE, State.FAILED]).first()
    new_votes = 0
    if run and behind:
        rows = reading.queue_votes_after(question.project_id, run.last_vote_id)
        new_votes = rows.filter(question=question, label__isnull=False).count()
    # A failure is no news once the question has changed, or where the results are good anyway.
    failed = last and last.state == State.FAILED and last.revision in (None, question.revision)
    return Freshness(
        question=question,
        out_of_date=behind,
        only_decisions=bool(run and behind and (run.revision or 0) >= question.votes_revision),
        new_votes=new_votes,
        under_way=own.filter(state__in=UNFINISHED).first(),
        failed=last if failed and (behind or not run) else None,
    )
