"""The pages that start, follow and compare runs."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from aggregator.errors import InputError
from annotations import listing
from annotations.access import UserRequest, page_question, project_page, question_page
from annotations.dashboard import charts
from annotations.dashboard.items import with_previews
from annotations.dashboard.run_form import RunForm
from annotations.forms import errors_on
from annotations.jobs.pages import waiting_page
from annotations.models import Project, Question, Role, Run, State
from annotations.runs import actions
from annotations.runs.changes import changed_labels
from annotations.runs.freshness import is_behind, predates_correction
from annotations.templatetags.results import link
from annotations.votes.reading import has_votes


def runs_of(question: Question) -> QuerySet[Run]:
    return question.runs.select_related("summary", "created_by").order_by("-pk")


def find_run(project: Project, run_id: int) -> Run:
    run = get_object_or_404(Run.objects.select_related("question"), project=project, pk=run_id)
    run.question.project = project
    return run


@question_page(Role.ADMIN)
def runs(request: UserRequest, question: Question) -> HttpResponse:
    form = RunForm(question, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_on(form):
            run = start(request, question, **form.choice())
            return redirect(link(question, "run-progress", run.pk, then=request.POST.get("then")))
    history = listing.paged(request, runs_of(question).defer("trace"))
    context = {"project": question.project, "question": question, "form": form, "page": history}
    return render(request, "runs/runs.html", context)


def start(request: UserRequest, question: Question, **choice: Any) -> Run:
    """Anything new is a trial, unless the question has no labels to lose."""
    if not choice:
        return actions.aggregate_all(question.project, by=request.user)[-1]
    trial = bool(question.current_run_id) and actions.differs(question, **choice)
    return actions.start_runs([question], by=request.user, trial=trial, **choice)[0]


@project_page(Role.ADMIN)
def progress(request: UserRequest, project: Project, run_id: int) -> HttpResponse:
    run = find_run(project, run_id)
    title = "Aggregating" if run.arguments.get("after") else f"Running {run.title}"
    if waiting := waiting_page(request, run, project=project, title=title):
        return waiting
    if run.trial:
        return redirect("run", project.pk, run.pk)
    if (
        url_has_allowed_host_and_scheme(then := request.GET.get("then", ""), None)
        and then[0] == "/"
    ):
        return redirect(then)
    if run.state == State.DONE and not has_votes(project):
        messages.error(request, "There are no votes to aggregate.")
    return redirect(link(page_question(request, project), "overview"))


@project_page(Role.ADMIN)
def one_run(request: UserRequest, project: Project, run_id: int) -> HttpResponse:
    """Beside the run that `with` names, else the current run, else the one before."""
    run = find_run(project, run_id)
    question = run.question
    if run.unfinished:
        return redirect(link(question, "run-progress", run.pk))
    kept = runs_of(question).filter(state=State.DONE, pruned=False).exclude(pk=run.pk)
    others = {str(each.pk): each for each in kept}
    wanted = [request.GET.get("with"), str(question.current_run_id), *others]
    other = next((others[key] for key in wanted if key in others), None)
    sides = [each for each in (run, other) if each] if run.vote_count and not run.error else []
    context: dict[str, Any] = {
        "project": project,
        "question": question,
        "switch_path": link(question, "runs").partition("?")[0],
        "run": run,
        "behind": is_behind(run, question),
        "corrected": predates_correction(run, question),
        "other": other,
        "others": others.values(),
        "sides": sides,
        "charts": charts.diagnostics(sides) if any(len(s.trace) > 1 for s in sides) else [],
    }
    if other and sides and not run.pruned:
        changed = listing.Listing(changed_labels(question, other, run), ["-margin"])
        page = listing.paged(request, changed)
        context |= {"compared": True, "page": page, "changes": with_previews(project, page)}
    return render(request, "runs/run.html", context)


@project_page(Role.ADMIN)
@require_POST
def adopt(request: UserRequest, project: Project, run_id: int) -> HttpResponse:
    run = find_run(project, run_id)
    question = run.question
    try:
        current = actions.adopt_run(run=run, by=request.user)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(link(question, "runs"))
    if current.pk != run.pk:
        messages.success(request, f"The method is now {run.title}, run afresh on today's votes.")
        return redirect(link(question, "run-progress", current.pk))
    messages.success(request, f"The labels now come from run {run.pk}, {run.title}.")
    return redirect(link(question, "overview"))
