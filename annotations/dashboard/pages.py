from typing import Any

import polars as pl
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from aggregator.statistics.flags import FLAGS
from annotations import fields, listing
from annotations.access import UserRequest, question_page
from annotations.dashboard import annotators, charts, items
from annotations.dashboard.confusion import mix_ups, with_examples
from annotations.models import Annotator, Question, Role
from annotations.runs import blocks
from annotations.runs.actions import last_started
from annotations.runs.records import annotator_rows
from annotations.templatetags.figures import counted
from annotations.templatetags.results import link
from annotations.votes.annotators import set_excluded
from annotations.votes.questionnaire import class_names


def show(request: UserRequest, question: Question, name: str, **context: Any) -> HttpResponse:
    context |= {"project": question.project, "question": question, "run": question.current_run}
    return render(request, f"dashboard/{name}.html", context)


@question_page(Role.ADMIN)
def item_list(request: UserRequest, question: Question) -> HttpResponse:
    query, names = listing.page_query(request, items.ItemQuery), class_names(question)
    page = listing.paged(request, items.find_items(question, query))
    rows = items.with_previews(question.project, page)
    voters = Annotator.objects.filter(project=question.project, id=query.get("annotator", 0))
    return show(
        request,
        question,
        "items",
        query=query,
        page=page,
        rows=[row | {"majority": names.get(row["majority_id"])} for row in rows],
        headings=listing.headings(items.COLUMNS, query["sort"]),
        classes=names.values(),
        statuses=items.STATUSES,
        voter=voters.first(),
    )


@question_page(Role.ADMIN)
def annotator_list(request: UserRequest, question: Question) -> HttpResponse:
    query = listing.page_query(request, annotators.AnnotatorQuery)
    everyone, values = annotator_rows(question), fields.of_annotators(question.project)
    page = listing.paged(request, annotators.select(question.project, everyone, query))
    return show(
        request,
        question,
        "annotators",
        query=query,
        page=page,
        rows=[row | {"fields": values.get(row["annotator_id"])} for row in page],
        total=len(everyone),
        headings=listing.headings(annotators.COLUMNS, query["sort"]),
        groups=[
            (name, title, everyone.select(test.sum()).item())
            for name, (title, test) in annotators.GROUPS.items()
        ],
        field_names=fields.annotator_names(values),
        flags=FLAGS,
        kappas=charts.kappas(question, everyone),
        reliability=charts.reliability(question, everyone),
    )


@question_page(Role.ADMIN)
def annotator(request: UserRequest, question: Question, annotator_id: int) -> HttpResponse:
    record, names = annotators.record_of(question, annotator_id), class_names(question)
    cells = blocks.rows_of(question.current_run, "annotator_confusion", annotator_id)
    return show(
        request,
        question,
        "annotator",
        row=record,
        flags=[(flag, FLAGS[flag]) for flag in record["flags"]],
        matrix=charts.confusion(question, cells, names, annotator=annotator_id),
        mix_ups=mix_ups(cells, names),
    )


@question_page(Role.ADMIN)
@require_POST
def exclusion(request: UserRequest, question: Question, annotator_id: int) -> HttpResponse:
    one = annotators.find_annotator(question.project, annotator_id)
    return exclude(request, question, pl.Series([one.pk]), one.name)


@question_page(Role.ADMIN)
@require_POST
def group_exclusion(request: UserRequest, question: Question) -> HttpResponse:
    """Of all who are flagged; or, undoing it, of all who are excluded."""
    _, test = annotators.GROUPS["excluded" if "include" in request.POST else "flagged"]
    ids = annotator_rows(question).filter(test)["annotator_id"]
    return exclude(request, question, ids, counted(len(ids), "annotator"))


def exclude(request: UserRequest, question: Question, ids: pl.Series, who: str) -> HttpResponse:
    excluded, began = "include" not in request.POST, timezone.now()
    set_excluded(project=question.project, ids=ids, excluded=excluded)
    done = f"Excluded {who}. The votes are kept." if excluded else f"Included {who} again."
    messages.success(request, done)
    back = link(question, "annotators")
    run = last_started(question.project, began)
    return redirect(link(question, "run-progress", run.pk, then=back) if run else back)


@question_page(Role.ADMIN)
def confusion(request: UserRequest, question: Question) -> HttpResponse:
    cells, names = blocks.whole(question.current_run, "confusion"), class_names(question)
    return show(
        request,
        question,
        "confusion",
        matrix=charts.confusion(question, cells, names),
        mix_ups=with_examples(question.project, mix_ups(cells, names)),
    )
