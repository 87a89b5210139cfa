from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from aggregator.errors import InputError
from annotations.access import UserRequest, project_page
from annotations.forms import errors_on
from annotations.imports import actions
from annotations.imports.forms import ConfirmForm, OptionsForm
from annotations.imports.summary import asked_of
from annotations.jobs.pages import waiting_page
from annotations.models import Import, Project, Role, Run, State
from annotations.runs.actions import last_started

TITLES = {"preview": "Reading", "import": "Importing", "undo-import": "Undoing"}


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


@project_page(Role.ADMIN)
def one_import(request: UserRequest, project: Project, import_id: int) -> HttpResponse:
    return import_page(request, project, get_object_or_404(Import, project=project, pk=import_id))


def import_page(
    request: UserRequest,
    project: Project | None,
    source: Import,
    create: Callable[[str], Project] | None = None,
) -> HttpResponse:
    """Without a project, `create` makes one of the name that is given."""
    action = request.POST.get("action")
    if action == "discard":
        actions.discard_import(source=source)
        return redirect("data", project.pk) if project else redirect("home")
    if action == "undo":
        return redirect(address(actions.undo_import(source=source)))
    if action and request.POST.get("shown", shown_at(source)) != shown_at(source):
        messages.warning(request, "This import has changed since you opened it. Here it is now.")
        return redirect(address(source))
    data = request.POST if action else None
    options_form, confirm_form = OptionsForm(source, data), ConfirmForm(source, data)
    if options_form.is_valid() and confirm_form.is_valid():
        with errors_on(confirm_form):
            return carry_out(request, source, options_form, confirm_form, create)

    title = f"{TITLES[source.task]} {source.title}"
    if waiting := waiting_page(request, source, project=project, title=title):
        return waiting
    if "onward" in request.GET and (run := run_after(source)):
        return redirect("run-progress", source.project_id, run.pk)
    context: dict[str, Any] = {
        "source": source,
        "options_form": options_form,
        "confirm_form": confirm_form,
    }
    context |= {"project": project, "shown": shown_at(source)}
    return render(request, "imports/import.html", context)


def shown_at(source: Import) -> str:
    return source.finished_at.isoformat() if source.finished_at else ""


def carry_out(
    request: UserRequest,
    source: Import,
    options_form: OptionsForm,
    confirm_form: ConfirmForm,
    create: Callable[[str], Project] | None,
) -> HttpResponse:
    """Only what has been previewed is imported."""
    confirms = request.POST["action"] == "confirm"
    holds = not options_form.edited() and source.report.get("asked") == asked_of(source.project)
    if confirms and holds:
        name = confirm_form.cleaned_data.get("name") or confirm_form.initial["name"]
        named = partial(create, name) if create else None
        actions.confirm_import(source=source, options=confirm_form.options(), create=named)
        return redirect(address(source) + "?onward")
    actions.preview_again(source=source, options=options_form.options(), draft=confirm_form.draft())
    return redirect(address(source) + ("?again" if confirms else ""))


def run_after(source: Import) -> Run | None:
    if source.state != State.DONE or source.undone or not source.options.get("aggregate"):
        return None
    assert source.project and source.finished_at
    return last_started(source.project, source.finished_at)
