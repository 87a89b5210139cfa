from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from aggregator.errors import InputError
from annotations.access import UserRequest, project_page, require_site_admin
from annotations.exports.tables import TABLES
from annotations.forms import errors_on
from annotations.imports import actions
from annotations.imports.forms import ConfirmForm, OptionsForm
from annotations.jobs.pages import waiting_page
from annotations.models import Import, Project, Role, Run, State

TITLES = {"preview": "Reading", "import": "Importing", "undo-import": "Undoing"}


@project_page(Role.ADMIN)
def data(request: UserRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        return upload(request, project, request.POST.get("kind", ""))
    imports = Import.objects.filter(project=project).order_by("-pk")
    context = {
        "project": project,
        "page": Paginator(imports, 20).get_page(request.GET.get("page")),
        "kinds": [kind for kind in Import.Kind if kind != Import.Kind.CONTENT],
        "exports": [(table, title) for table, (title, _) in TABLES.items()],
    }
    return render(request, "imports/data.html", context)


@login_required
@require_POST
def upload_project(request: UserRequest) -> HttpResponse:
    return upload(request, None, Import.Kind.VOTES)


def upload(request: UserRequest, project: Project | None, kind: str) -> HttpResponse:
    if kind not in Import.Kind.values:
        raise InputError("Say what the file holds.")
    from_content = kind == Import.Kind.CONTENT
    source = actions.start_import(
        project=project,
        by=request.user,
        kind=kind,
        uploads=request.FILES.getlist("file"),
        options={"aggregate": True} if from_content else {},
        preview=not from_content,
    )
    return redirect(address(source) + ("?onward" if from_content else ""))


def address(source: Import) -> str:
    if source.project_id:
        return reverse("import", args=[source.project_id, source.pk])
    return reverse("project-preview", args=[source.pk])


@login_required
def project_preview(request: UserRequest, import_id: int) -> HttpResponse:
    require_site_admin(request.user)
    source = get_object_or_404(Import, pk=import_id, created_by=request.user)
    if source.project_id:
        return redirect(address(source))
    return import_page(request, None, source)


@project_page(Role.ADMIN)
def one_import(request: UserRequest, project: Project, import_id: int) -> HttpResponse:
    return import_page(request, project, get_object_or_404(Import, project=project, pk=import_id))


def import_page(request: UserRequest, project: Project | None, source: Import) -> HttpResponse:
    action = request.POST.get("action")
    options_form = OptionsForm(source, request.POST if action == "preview" else None)
    confirm_form = ConfirmForm(source, request.POST if action == "confirm" else None)
    if action == "discard":
        actions.discard_import(source=source)
        return redirect("data", project.pk) if project else redirect("home")
    if action == "undo":
        return redirect(address(actions.undo_import(source=source)))
    if options_form.is_valid():
        return redirect(
            address(actions.preview_again(source=source, options=options_form.options()))
        )
    if confirm_form.is_valid():
        with errors_on(confirm_form):
            name = confirm_form.cleaned_data.get("name", "")
            actions.confirm_import(source=source, options=confirm_form.options(), name=name)
            return redirect(address(source) + "?onward")

    title = f"{TITLES[source.task]} {source.title}"
    if waiting := waiting_page(request, source, project=project, title=title):
        return waiting
    if "onward" in request.GET and (run := run_after(source)):
        return redirect("run-progress", source.project_id, run.pk)
    context = {"source": source, "options_form": options_form, "confirm_form": confirm_form}
    return render(request, "imports/import.html", {"project": project, **context})


def run_after(source: Import) -> Run | None:
    if source.state != State.DONE or source.undone or not source.options.get("aggregate"):
        return None
    return Run.objects.filter(project=source.project_id, queued_at__gte=source.finished_at).first()
