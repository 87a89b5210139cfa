"""Delete a project, a question or a class: check that it can go, then remove it on a worker."""

from django.core.files.storage import default_storage
from django.db.models import QuerySet

from aggregator.errors import InputError
from annotations.database import writing
from annotations.imports.uploads import delete_files
from annotations.jobs.dispatch import enqueue_chore
from annotations.jobs.registry import task
from annotations.models import (
    Import,
    Item,
    Job,
    LabelClass,
    MediaFile,
    Project,
    Question,
    Run,
    State,
)
from annotations.models.jobs import UNFINISHED
from annotations.votes import batches, questions, reading, slots
from annotations.votes.lock import locked


def project_losses(project: Project) -> dict[str, int]:
    return {
        "item": reading.visible(Item, project).count(),
        **reading.counts(project),
        "media file": reading.visible(MediaFile, project).count(),
        "run": Run.objects.filter(project=project).count(),
    }


def question_losses(question: Question) -> dict[str, int]:
    return reading.counts(question.project_id, question=question) | {"run": question.runs.count()}


def class_losses(label_class: LabelClass) -> dict[str, int]:
    return reading.counts(label_class.question.project_id, label=label_class)


def delete_project(*, project: Project) -> None:
    with locked(project.pk):
        Project.objects.filter(pk=project.pk).update(deleted=True)
        Job.objects.filter(project=project, state__in=UNFINISHED).update(state=State.FAILED)
        enqueue_chore(project, "delete-project")


def delete_class(*, label_class: LabelClass) -> Job:
    project, siblings = label_class.question.project, reading.classes_of(label_class.question)
    with locked(project.pk):
        if not staying(project, "delete-class", "class_id", siblings).exclude(pk=label_class.pk):
            raise InputError("A question needs at least one class.")
        return enqueue_chore(project, "delete-class", class_id=label_class.pk)


def delete_question(*, question: Question) -> Job:
    with locked(question.project_id):
        refuse_if_last(question)
        return enqueue_chore(question.project, "delete-question", question_id=question.pk)


def refuse_if_last(question: Question) -> None:
    required = reading.visible(Question, question.project_id).filter(optional=False)
    if not staying(question.project, "delete-question", "question_id", required).exclude(
        pk=question.pk
    ):
        raise InputError(questions.NEEDS_A_REQUIRED_ONE)


def staying(project: Project, task_name: str, argument: str, rows: QuerySet) -> QuerySet:
    """Without those whose deletion waits for a worker."""
    waiting = Job.objects.filter(project=project, task=task_name, state__in=UNFINISHED)
    return rows.exclude(pk__in=[job.arguments[argument] for job in waiting])


@task("delete-project")
def remove_project(job: Job) -> None:
    if not (project := job.project):
        return
    for path in MediaFile.objects.filter(project=project).values_list("path", flat=True):
        default_storage.delete(path)
    for source in Import.objects.filter(project=project):
        delete_files(source)
    batches.remove_all(project.pk)
    with writing():
        Job.objects.filter(project=project).exclude(pk=job.pk).delete()
        project.delete()


@task("delete-class")
def remove_class(job: Job) -> None:
    assert job.project_id
    for label_class in LabelClass.objects.filter(pk=job.arguments["class_id"]):
        questions.remove_class(label_class)
    slots.recount(job.project_id)


@task("delete-question")
def remove_question(job: Job) -> None:
    assert job.project_id
    for question in Question.objects.filter(pk=job.arguments["question_id"]):
        refuse_if_last(question)  # the others may have been made optional since
        questions.remove_question(question)
    slots.recount(job.project_id)
