from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotations.access import UserRequest, has_role, project_page, projects_of, require_site_admin
from annotations.forms import errors_on
from annotations.jobs.pages import waiting_page
from annotations.models import Job, LabelClass, Project, Role
from annotations.projects import actions, classes, deleting
from annotations.projects.forms import ClassForm, NewClassesForm, NewProjectForm, SettingsForm


@login_required
def home(request: UserRequest) -> HttpResponse:
    projects = projects_of(request.user).annotate(
        item_count=F("current_run__item_count"), vote_count=F("current_run__vote_count")
    )
    return render(request, "projects/home.html", {"projects": projects.order_by("-id")})


@login_required
def new_project(request: UserRequest) -> HttpResponse:
    require_site_admin(request.user)
    form = NewProjectForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            return redirect("data", actions.create_project(by=request.user, **form.cleaned_data).pk)
    return render(request, "projects/new.html", {"form": form})


@project_page(Role.ANNOTATOR)
def front_door(request: UserRequest, project: Project) -> HttpResponse:
    if has_role(project, Role.ADMIN):
        return redirect("overview", project.pk)
    return redirect("review" if has_role(project, Role.REVIEWER) else "label", project.pk)


@project_page(Role.ADMIN)
def settings(request: UserRequest, project: Project) -> HttpResponse:
    form = SettingsForm(request.POST or None, initial=vars(project))
    if form.is_valid():
        with errors_on(form):
            actions.update_project(project=project, **form.cleaned_data)
            messages.success(request, "The settings are saved.")
            return redirect("settings", project.pk)
    context = {"project": project, "form": form, "class_form": NewClassesForm()}
    return render(request, "projects/settings.html", context)


@project_page(Role.ADMIN)
def add_classes(request: UserRequest, project: Project) -> HttpResponse:
    form = NewClassesForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            classes.add_classes(project=project, **form.cleaned_data)
            return redirect("settings", project.pk)
    return render(request, "projects/class.html", {"project": project, "form": form})


@project_page(Role.ADMIN)
def edit_class(request: UserRequest, project: Project, class_id: int) -> HttpResponse:
    label_class = get_object_or_404(LabelClass, project=project, id=class_id)
    place = (
        LabelClass.objects.filter(project=project, position__lt=label_class.position).count() + 1
    )
    form = ClassForm(request.POST or None, initial=vars(label_class) | {"place": place})
    if form.is_valid():
        with errors_on(form):
            position = form.cleaned_data.pop("place") - 1
            classes.edit_class(label_class=label_class, position=position, **form.cleaned_data)
            return redirect("settings", project.pk)
    context = {"project": project, "form": form, "label_class": label_class}
    return render(request, "projects/class.html", context)


@project_page(Role.ADMIN)
def delete_class(request: UserRequest, project: Project, class_id: int) -> HttpResponse:
    label_class = get_object_or_404(LabelClass, project=project, id=class_id)
    if request.method == "POST":
        job = deleting.delete_class(label_class=label_class)
        return redirect("class-deletion", project.pk, job.pk)
    return ask_first(request, project, label_class.name, deleting.class_losses(label_class))


@project_page(Role.ADMIN)
def class_deletion(request: UserRequest, project: Project, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, project=project, id=job_id, task="delete-class")
    if waiting := waiting_page(request, job, project=project, title="Deleting the class"):
        return waiting
    if job.error:
        messages.error(request, job.error)
    return redirect("settings", project.pk)


@project_page(Role.ADMIN)
def delete_project(request: UserRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        deleting.delete_project(project=project)
        messages.success(request, f"“{project.name}” is deleted.")
        return redirect("home")
    return ask_first(request, project, project.name, deleting.project_losses(project))


def ask_first(
    request: UserRequest, project: Project, name: str, losses: dict[str, int]
) -> HttpResponse:
    context = {"project": project, "name": name, "losses": losses}
    return render(request, "projects/delete.html", context)
