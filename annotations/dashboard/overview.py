"""The overview: progress, the questions side by side, and one question's results."""

from typing import Any

import polars as pl
from django.http import HttpResponse

from aggregator.statistics import label_summary
from annotations.access import UserRequest, question_page
from annotations.dashboard import annotators, charts, items
from annotations.dashboard.doubtful import review_queue
from annotations.dashboard.pages import show
from annotations.dashboard.run_form import RunForm
from annotations.listing import Listing
from annotations.models import Annotator, Project, Question, Role, Seat
from annotations.queue import counts
from annotations.queue.adaptive.spending import spending
from annotations.queue.requests import spent
from annotations.runs.final import final_labels
from annotations.runs.freshness import out_of_date
from annotations.runs.records import annotator_rows
from annotations.votes.questionnaire import class_names, questions_of
from annotations.votes.reading import has_votes, visible

GLANCE = 6  # rows in each list


@question_page(Role.ADMIN)
def overview(request: UserRequest, question: Question) -> HttpResponse:
    project, questions = question.project, questions_of(question.project)
    progress = counts.progress(project)
    context: dict[str, Any] = {"form": RunForm(question), "progress": progress, "all": questions}
    context["paused"] = Seat.objects.filter(project=project, paused=True).count()
    context["needs_people"] = counts.needs_more_people(project)
    context["spent"] = None if project.budget is None else spent(project)
    if project.adaptive:
        context["spending"] = spending(project)
    if not any(each.current_run_id for each in questions):
        context["excluded"] = visible(Annotator, project).filter(excluded=True).count()
        return show(request, question, "beginning", has_votes=has_votes(project), **context)
    context["progress_percent"] = percent_done(project, progress)
    if len(questions) > 1:
        context["side_by_side"] = [headline(each) for each in questions]
    if question.current_run:
        context |= details(question)
    return show(request, question, "overview", **context)


def percent_done(project: Project, progress: counts.Progress) -> int:
    """Rounded down, so that 100 never comes early. Adaptive voting has no set number of votes."""
    by_items = project.adaptive or not progress.wanted
    done, whole = (
        (progress.complete, progress.items) if by_items else (progress.filled, progress.wanted)
    )
    return 100 * done // max(whole, 1)


def headline(question: Question) -> dict[str, Any]:
    run, summary = question.current_run, label_summary(final_labels(question))
    return {
        "question": question,
        "run": run,
        "figures": run.summary.figures if run else {},
        "summary": summary,
        "wrong_share": summary.expected_wrong / max(summary.labelled, 1),
        "out_of_date": out_of_date(question),
    }


def details(question: Question) -> dict[str, Any]:
    found, names = headline(question), class_names(question)
    measured = annotator_rows(question).filter(pl.col("votes") > 0, ~pl.col("excluded"))
    measured = measured.with_columns(flagged=annotators.FLAGGED)
    return {
        **{name: found[name] for name in ("figures", "summary", "wrong_share")},
        "margins": charts.margins(question, found["summary"]),
        "balance": charts.balance(question, found["summary"], list(names.values())),
        "class_count": len(names),
        "doubtful": items.with_previews(question.project, review_queue(question)[:GLANCE]),
        "departures": final_labels(question).select(items.DEPARTS.sum()).item(),
        "weakest": Listing(measured, ["-flagged", "accuracy_high"])[:GLANCE],
        "annotator_count": len(measured),
        "flagged_count": measured["flagged"].sum(),
    }
