from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotations.access import UserRequest, has_role, project_page, projects_of, require_site_admin
from annotations.forms import errors_on
from annotations.models import Project, Question, Role
from annotations.projects import actions, deleting
from annotations.projects.forms import (
    MoreQuestions,
    NewClassesForm,
    NewProjectForm,
    NewQuestionForm,
    SettingsForm,
)
from annotations.votes.questionnaire import questions_of
from annotations.votes.reading import classes_of
from annotations.votes.rules import Where, visible


@login_required
def home(request: UserRequest) -> HttpResponse:
    projects = projects_of(request.user).order_by("-id")
    asked: dict[int, list[Question]] = {project.pk: [] for project in projects}
    questions = Question.objects.filter(Where(visible), project__in=list(asked))
    for question in questions.select_related("current_run").defer("current_run__trace"):
        asked[question.project_id].append(question)
    cards = [card(project, asked[project.pk]) for project in projects]
    return render(request, "projects/home.html", {"cards": cards})


def card(project: Project, questions: list[Question]) -> dict[str, Any]:
    runs = [question.current_run for question in questions if question.current_run]
    return {
        "project": project,
        "questions": questions,
        "item_count": max((run.item_count for run in runs), default=0),
        "vote_count": sum(run.vote_count for run in runs),
    }


@login_required
def new_project(request: UserRequest) -> HttpResponse:
    require_site_admin(request.user)
    form, first = NewProjectForm(request.POST or None), NewQuestionForm(request.POST or None)
    more = MoreQuestions(
        request.POST if "more-TOTAL_FORMS" in request.POST else None, prefix="more"
    )
    if form.is_valid() and first.is_valid() and (more.is_valid() or not more.is_bound):
        specs: list[dict[str, Any]] = []
        for each in [first, *(other for other in more if other.cleaned_data)]:
            specs.append(each.spec([spec["key"] for spec in specs]))
        if len(specs) == 1:
            specs[0]["key"] = first.cleaned_data["key"] or Question.FIRST_KEY
        with errors_on(form):
            project = actions.create_project(by=request.user, questions=specs, **form.cleaned_data)
            return redirect("data", project.pk)
    return render(request, "projects/new.html", {"form": form, "first": first, "more": more})


@project_page(Role.ANNOTATOR)
def front_door(request: UserRequest, project: Project) -> HttpResponse:
    if has_role(project, Role.ADMIN):
        return redirect("overview", project.pk)
    return redirect("review" if has_role(project, Role.REVIEWER) else "label", project.pk)


@project_page(Role.ADMIN)
def settings(request: UserRequest, project: Project) -> HttpResponse:
    form = SettingsForm(project, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            actions.update_project(project=project, **form.edits())
            messages.success(request, "The settings are saved.")
            return redirect("settings", project.pk)
    asked = [
        (question, classes_of(question), NewClassesForm(auto_id=f"id_%s_{question.pk}"))
        for question in questions_of(project)
    ]
    context = {"project": project, "form": form, "asked": asked}
    return render(request, "projects/settings.html", context)


@project_page(Role.ADMIN)
def delete_project(request: UserRequest, project: Project) -> HttpResponse:
    if page := ask_first(request, project, project.name, deleting.project_losses(project)):
        return page
    deleting.delete_project(project=project)
    messages.success(request, f"“{project.name}” is deleted.")
    return redirect("home")


def ask_first(
    request: UserRequest, project: Project, name: str, losses: dict[str, int]
) -> HttpResponse | None:
    """None once it is confirmed. If more would go than the page had said, it asks once more."""
    total, shown = sum(losses.values()), request.POST.get("shown", "")
    has_grown = shown.isdecimal() and total > int(shown[:18])
    if request.method == "POST" and not has_grown:
        return None
    context: dict[str, Any] = {"project": project, "name": name, "losses": losses}
    context |= {"total": total, "has_grown": has_grown}
    return render(request, "projects/delete.html", context)
