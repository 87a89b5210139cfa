from typing import Any

import polars as pl
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from aggregator.statistics import label_summary
from aggregator.statistics.flags import FLAGS
from annotations.access import UserRequest, project_page
from annotations.adaptive.spending import spending
from annotations.dashboard import annotators, charts, items, listing, tables
from annotations.dashboard.confusion import mix_ups, with_examples
from annotations.dashboard.freshness import freshness
from annotations.models import Annotator, Project, Role, Vote
from annotations.queue import counts
from annotations.review.queue import review_queue
from annotations.runs.final import final_labels
from annotations.runs.forms import RunForm
from annotations.templatetags.figures import counted

GLANCE = 6  # rows in each of the overview's lists


def show(request: UserRequest, project: Project, name: str, **context: Any) -> HttpResponse:
    context |= {"project": project, "run": project.current_run, **freshness(project)}
    return render(request, f"dashboard/{name}.html", context)


def percent_done(project: Project, progress: counts.Progress) -> int:
    """Rounded down, so that 100 never comes early. Adaptive voting has no set number of votes."""
    by_items = project.adaptive or not progress.wanted
    done, whole = (
        (progress.complete, progress.items) if by_items else (progress.filled, progress.wanted)
    )
    return 100 * done // max(whole, 1)


@project_page(Role.ADMIN)
def overview(request: UserRequest, project: Project) -> HttpResponse:
    progress = counts.progress(project)
    context: dict[str, Any] = {"form": RunForm(project), "progress": progress}
    if project.adaptive:
        context["spending"] = spending(project)
    if not (run := project.current_run):
        has_votes = Vote.objects.visible().filter(project=project).exists()
        return show(request, project, "beginning", has_votes=has_votes, **context)

    labels, names = final_labels(project), items.class_names(project)
    summary, waiting = label_summary(labels), review_queue(project, labels)
    everyone = annotators.annotator_rows(project)
    measured = everyone.filter(pl.col("votes") > 0, ~pl.col("excluded"))
    measured = measured.with_columns(flagged=annotators.FLAGGED)
    return show(
        request,
        project,
        "overview",
        **context,
        progress_percent=percent_done(project, progress),
        figures=run.summary.figures,
        summary=summary,
        wrong_share=summary.expected_wrong / max(summary.labelled, 1),
        margins=charts.margins(project, summary),
        balance=charts.balance(project, summary, list(names.values())),
        class_count=len(names),
        doubtful=items.with_previews(project, waiting[:GLANCE]),
        departures=labels.select(items.DEPARTS.sum()).item(),
        weakest=listing.Listing(measured, ["-flagged", "accuracy_high"])[:GLANCE],
        annotator_count=len(measured),
        flagged_count=measured["flagged"].sum(),
    )


@project_page(Role.ADMIN)
def item_list(request: UserRequest, project: Project) -> HttpResponse:
    query, names = listing.page_query(request, items.ItemQuery), items.class_names(project)
    page = listing.paged(request, items.find_items(project, query))
    rows = items.with_previews(project, page)
    return show(
        request,
        project,
        "items",
        query=query,
        page=page,
        rows=[row | {"majority": names.get(row["majority_id"])} for row in rows],
        headings=listing.headings(items.COLUMNS, query["sort"]),
        classes=names.values(),
        statuses=items.STATUSES,
        voter=Annotator.objects.filter(project=project, id=query.get("annotator", 0)).first(),
    )


@project_page(Role.ADMIN)
def annotator_list(request: UserRequest, project: Project) -> HttpResponse:
    query = listing.page_query(request, annotators.AnnotatorQuery)
    everyone = annotators.annotator_rows(project)
    page = listing.paged(request, annotators.select(everyone, **query))
    return show(
        request,
        project,
        "annotators",
        query=query,
        page=page,
        rows=page,
        total=len(everyone),
        headings=listing.headings(annotators.COLUMNS, query["sort"]),
        groups=[
            (name, title, everyone.select(test.sum()).item())
            for name, (title, test) in annotators.GROUPS.items()
        ],
        flags=FLAGS,
        kappas=charts.kappas(project, everyone),
        reliability=charts.reliability(project, everyone),
    )


@project_page(Role.ADMIN)
def annotator(request: UserRequest, project: Project, annotator_id: int) -> HttpResponse:
    record = annotators.record_of(project, annotator_id)
    cells = tables.rows_of(project.current_run, "annotator_confusion", annotator_id)
    names = items.class_names(project)
    return show(
        request,
        project,
        "annotator",
        row=record,
        flags=[(flag, FLAGS[flag]) for flag in record["flags"]],
        matrix=charts.confusion(project, cells, names, annotator=annotator_id),
        mix_ups=mix_ups(cells, names),
    )


@project_page(Role.ADMIN)
@require_POST
def exclusion(request: UserRequest, project: Project, annotator_id: int) -> HttpResponse:
    one = get_object_or_404(Annotator.objects.visible(), project=project, id=annotator_id)
    return exclude(request, project, pl.Series([one.pk]), one.name)


@project_page(Role.ADMIN)
@require_POST
def group_exclusion(request: UserRequest, project: Project) -> HttpResponse:
    """Of all who are flagged; or, undoing it, of all who are excluded."""
    _, test = annotators.GROUPS["excluded" if "include" in request.POST else "flagged"]
    ids = annotators.annotator_rows(project).filter(test)["annotator_id"]
    return exclude(request, project, ids, counted(len(ids), "annotator"))


def exclude(request: UserRequest, project: Project, ids: pl.Series, who: str) -> HttpResponse:
    excluded = "include" not in request.POST
    run = annotators.set_excluded(project=project, ids=ids, excluded=excluded)
    done = f"Excluded {who}. The votes are kept." if excluded else f"Included {who} again."
    messages.success(request, done)
    if not run:
        return redirect("annotators", project.pk)
    return redirect(f"{reverse('run-progress', args=[project.pk, run.pk])}?then=annotators")


@project_page(Role.ADMIN)
def confusion(request: UserRequest, project: Project) -> HttpResponse:
    cells, names = tables.whole(project.current_run, "confusion"), items.class_names(project)
    return show(
        request,
        project,
        "confusion",
        matrix=charts.confusion(project, cells, names),
        mix_ups=with_examples(project, mix_ups(cells, names)),
    )
