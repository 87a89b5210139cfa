from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from aggregator.errors import InputError
from annotations.access import UserRequest, project_page
from annotations.dashboard import charts, listing
from annotations.dashboard.items import with_previews
from annotations.forms import errors_on
from annotations.jobs.pages import waiting_page
from annotations.models import Project, Role, Run, State
from annotations.runs import actions
from annotations.runs.changes import changed_labels
from annotations.runs.forms import RunForm


def runs_of(project: Project) -> QuerySet[Run]:
    return (
        Run.objects.filter(project=project).select_related("summary", "created_by").order_by("-pk")
    )


@project_page(Role.ADMIN)
def runs(request: UserRequest, project: Project) -> HttpResponse:
    form = RunForm(project, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            run = actions.start_run(project=project, by=request.user, **form.choice())
            return redirect("run-progress", project.pk, run.pk)
    history = listing.paged(request, runs_of(project).defer("trace", "classes"))
    context = {"project": project, "form": form, "page": history}
    return render(request, "runs/runs.html", context)


@project_page(Role.ADMIN)
def progress(request: UserRequest, project: Project, run_id: int) -> HttpResponse:
    run = get_object_or_404(Run, project=project, pk=run_id)
    if waiting := waiting_page(request, run, project=project, title=f"Running {run.title}"):
        return waiting
    project.refresh_from_db()  # the run may have ended since the project was read
    if run.state == State.DONE and run.method != project.method:
        return redirect("run", project.pk, run.pk)
    return redirect(
        "annotators" if request.GET.get("then") == "annotators" else "overview", project.pk
    )


@project_page(Role.ADMIN)
def one_run(request: UserRequest, project: Project, run_id: int) -> HttpResponse:
    """Beside the run that `with` names, else the current run, else the one before."""
    run = get_object_or_404(runs_of(project), pk=run_id)
    if run.unfinished:
        return redirect("run-progress", project.pk, run.pk)
    kept = runs_of(project).filter(state=State.DONE, pruned=False).exclude(pk=run.pk)
    others = {str(each.pk): each for each in kept.defer("classes")}
    wanted = [request.GET.get("with"), str(project.current_run_id), *others]
    other = next((others[key] for key in wanted if key in others), None)
    sides = [each for each in (run, other) if each] if run.state == State.DONE else []
    context: dict[str, Any] = {
        "project": project,
        "run": run,
        "other": other,
        "others": others.values(),
        "sides": sides,
        "charts": charts.diagnostics(sides) if any(len(s.trace) > 1 for s in sides) else [],
    }
    if other and sides and not run.pruned:
        page = listing.paged(request, changed_labels(project, other, run))
        context |= {"compared": True, "page": page, "changes": with_previews(project, page)}
    return render(request, "runs/run.html", context)


@project_page(Role.ADMIN)
@require_POST
def adopt(request: UserRequest, project: Project, run_id: int) -> HttpResponse:
    run = get_object_or_404(Run, project=project, pk=run_id)
    try:
        actions.adopt_run(run=run)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("runs", project.pk)
    messages.success(request, f"The labels now come from run {run.pk}, {run.title}.")
    return redirect("overview", project.pk)
