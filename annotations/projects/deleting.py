"""Delete a project or a class: say what will go, then remove it in chunks on a worker."""

from django.core.files.storage import default_storage
from django.db.models import Model

from aggregator.errors import InputError
from annotations.database import delete_in_chunks, writing
from annotations.imports.uploads import delete_files
from annotations.jobs.sending import enqueue_chore
from annotations.models import (
    AddedContent,
    Annotator,
    Decision,
    Gold,
    Import,
    Item,
    Job,
    LabelClass,
    MediaFile,
    OpenItem,
    Project,
    Run,
    State,
    Vote,
)
from annotations.models.jobs import UNFINISHED
from annotations.queue import counts
from annotations.runs.actions import refresh_run


def project_losses(project: Project) -> dict[str, int]:
    return {
        "item": Item.objects.visible().filter(project=project).count(),
        "stored vote": Vote.objects.filter(project=project).count(),
        "gold label": Gold.objects.standing().filter(project=project).count(),
        "review decision": Decision.objects.filter(project=project).count(),
        "media file": MediaFile.objects.visible().filter(project=project).count(),
        "run": Run.objects.filter(project=project).count(),
    }


def class_losses(label_class: LabelClass) -> dict[str, int]:
    labelled = {"project": label_class.project_id, "label": label_class}
    return {
        "vote": Vote.objects.standing().filter(**labelled).count(),
        "gold label": Gold.objects.standing().filter(**labelled).count(),
        "review decision": Decision.objects.filter(**labelled).count(),
    }


def delete_project(*, project: Project) -> None:
    with writing():
        Project.objects.filter(pk=project.pk).update(deleted=True)
        Job.objects.filter(project=project, state__in=UNFINISHED).update(state=State.FAILED)
        enqueue_chore(project, "delete-project")


def delete_class(*, label_class: LabelClass) -> Job:
    if LabelClass.objects.filter(project=label_class.project_id).count() == 1:
        raise InputError("A project needs at least one class.")
    return enqueue_chore(label_class.project, "delete-class", class_id=label_class.pk)


def remove_project(job: Job) -> None:
    if not (project := job.project):
        return
    for path in MediaFile.objects.filter(project=project).values_list("path", flat=True):
        default_storage.delete(path)
    for source in Import.objects.filter(project=project):
        delete_files(source)
    large_tables: list[type[Model]] = [
        Vote,
        Gold,
        AddedContent,
        MediaFile,
        OpenItem,
        Item,
        Annotator,
    ]
    for table in large_tables:
        delete_in_chunks(table._default_manager.filter(project=project))
    with writing():
        Job.objects.filter(project=project).exclude(pk=job.pk).delete()
        project.delete()


def remove_class(job: Job) -> None:
    assert job.project
    class_id = job.arguments["class_id"]
    labelled = {"project": job.project, "label": class_id}
    for table in (Vote, Gold):
        delete_in_chunks(table.objects.filter(**labelled))
    with writing():
        for table in (Vote, Gold):  # whatever was cast meanwhile
            table.objects.filter(**labelled).delete()
        LabelClass.objects.filter(pk=class_id).delete()
        job.project.mark_changed()
    counts.recount(job.project)
    refresh_run(job.project)
