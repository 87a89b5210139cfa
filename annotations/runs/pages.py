from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotations.access import UserRequest, project_page
from annotations.forms import errors_on
from annotations.jobs.pages import waiting_page
from annotations.models import Project, Role, Run
from annotations.runs import actions
from annotations.runs.forms import RunForm


@project_page(Role.ADMIN)
def runs(request: UserRequest, project: Project) -> HttpResponse:
    form = RunForm(project, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            run = actions.start_run(project=project, by=request.user, **form.choice())
            return redirect("run-progress", project.pk, run.pk)
    return render(request, "dashboard/overview.html", {"project": project, "form": form})


@project_page(Role.ADMIN)
def progress(request: UserRequest, project: Project, run_id: int) -> HttpResponse:
    run = get_object_or_404(Run, project=project, pk=run_id)
    if waiting := waiting_page(request, run, project=project, title=f"Running {run.title}"):
        return waiting
    return redirect("overview", project.pk)
