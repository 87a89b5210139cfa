"""Add, edit and delete questions and classes."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotations.access import UserRequest, project_page, question_page
from annotations.forms import errors_on
from annotations.jobs.pages import waiting_page
from annotations.models import Job, LabelClass, Project, Question, Role
from annotations.projects import actions, deleting
from annotations.projects.forms import ClassForm, NewClassesForm, NewQuestionForm, QuestionForm
from annotations.projects.pages import ask_first
from annotations.votes import questions
from annotations.votes.questionnaire import questions_of
from annotations.votes.reading import classes_of, visible


def form_page(
    request: UserRequest, project: Project, title: str, **context: object
) -> HttpResponse:
    return render(request, "projects/form.html", {"project": project, "title": title, **context})


def question_by_id(project: Project, question_id: int) -> Question:
    return get_object_or_404(visible(Question, project), id=question_id)


def find_class(project: Project, class_id: int) -> LabelClass:
    label_class = get_object_or_404(LabelClass, question__project=project, id=class_id)
    return get_object_or_404(classes_of(label_class.question), id=class_id)


@project_page(Role.ADMIN)
def add_question(request: UserRequest, project: Project) -> HttpResponse:
    form = NewQuestionForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            spec = form.spec([question.key for question in questions_of(project)])
            actions.add_question(project=project, **spec)
            return redirect("settings", project.pk)
    note = "Unless it is optional, every item needs votes again. People keep their other answers."
    return form_page(request, project, "New question", form=form, note=note)


@project_page(Role.ADMIN)
def edit_question(request: UserRequest, project: Project, question_id: int) -> HttpResponse:
    question = question_by_id(project, question_id)
    place = questions_of(project).index(question) + 1
    form = QuestionForm(request.POST or None, initial=vars(question) | {"place": place})
    if form.is_valid():
        with errors_on(form):
            actions.update_question(question=question, **form.edits())
            return redirect("settings", project.pk)
    return form_page(request, project, "Edit the question", form=form)


@question_page(Role.ADMIN)
def add_classes(request: UserRequest, question: Question) -> HttpResponse:
    form = NewClassesForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            questions.add_classes(question=question, **form.cleaned_data)
            return redirect("settings", question.project_id)
    return form_page(request, question.project, "New classes", form=form)


@project_page(Role.ADMIN)
def edit_class(request: UserRequest, project: Project, class_id: int) -> HttpResponse:
    label_class = find_class(project, class_id)
    place = list(classes_of(label_class.question)).index(label_class) + 1
    form = ClassForm(request.POST or None, initial=vars(label_class) | {"place": place})
    if form.is_valid():
        with errors_on(form):
            questions.edit_class(label_class=label_class, **form.edits())
            return redirect("settings", project.pk)
    return form_page(request, project, "Edit the class", form=form)


@project_page(Role.ADMIN)
def delete_question(request: UserRequest, project: Project, question_id: int) -> HttpResponse:
    question = question_by_id(project, question_id)
    if page := ask_first(request, project, question.key, deleting.question_losses(question)):
        return page
    return redirect("deletion", project.pk, deleting.delete_question(question=question).pk)


@project_page(Role.ADMIN)
def delete_class(request: UserRequest, project: Project, class_id: int) -> HttpResponse:
    label_class = find_class(project, class_id)
    if page := ask_first(request, project, label_class.name, deleting.class_losses(label_class)):
        return page
    return redirect("deletion", project.pk, deleting.delete_class(label_class=label_class).pk)


@project_page(Role.ADMIN)
def deletion(request: UserRequest, project: Project, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, project=project, id=job_id, task__startswith="delete-")
    title = f"Deleting the {job.task.removeprefix('delete-')}"
    if waiting := waiting_page(request, job, project=project, title=title):
        return waiting
    if job.error:
        messages.error(request, job.error)
    return redirect("settings", project.pk)
