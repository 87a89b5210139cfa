"""An import, on the worker: read, plan, write out of sight, then show it all at once."""

from collections.abc import Iterator
from contextlib import contextmanager

from aggregator.formats import Ambiguous
from aggregator.formats.problems import quoted, refusal
from annotations.database import writing
from annotations.imports import added_content, reading
from annotations.imports.plan import Plan, make_plan
from annotations.imports.removing import sweep
from annotations.imports.summary import summarise
from annotations.imports.uploads import delete_files
from annotations.imports.writing import write
from annotations.jobs import progress
from annotations.models import Import, Job, State, Vote
from annotations.queue import counts
from annotations.runs.actions import start_run


def preview(job: Job) -> None:
    source = Import.objects.get(pk=job.pk)
    planned(source)
    progress.finish(job, State.PREVIEWED)


def execute(job: Job) -> None:
    source = Import.objects.get(pk=job.pk)
    project = source.project
    assert project
    touched = None  # an attempt that resumes after the rows were shown recounts every item
    if not source.visible:
        sweep(job)
        plan = planned(source)
        refuse_unknown_labels(source, plan)
        known_items = plan.items["item_id"].drop_nulls()
        touched = known_items if len(plan.answers) or len(plan.gold) else known_items.clear()
        if source.report["changes"] or not has_twin(source):
            save(source, written=True)
            write(source, plan)
            with writing():
                save(source, visible=True)
                if source.report["changes"]:
                    project.mark_changed()
    if source.visible:
        progress.report(source, 1, "Updating the queue")
        added_content.apply(source)
        counts.recount(project, touched)
    with writing():
        progress.finish(job)
        if source.options.get("aggregate") and Vote.objects.filter(project=project).exists():
            start_run(project=project, by=source.created_by)
    delete_files(source)


def planned(source: Import) -> Plan:
    progress.report(source, 0.1, "Reading")
    with choices_kept(source):
        found, archives = reading.read(source)
        if source.kind == Import.Kind.VECTORS and source.project and source.task == "import":
            progress.report(source, 0.3, "Finding clusters")
            found = reading.vector_clusterings(source.project, found)
        progress.report(source, 0.6, "Comparing with the project")
        plan = make_plan(source, found, archives)
    save(source, report=summarise(source, plan), row_prefix=source.row_prefix)
    return plan


@contextmanager
def choices_kept(source: Import) -> Iterator[None]:
    """Where an option would settle the matter, the page offers it."""
    try:
        yield
    except Ambiguous as doubt:
        offer = {"choices": {doubt.option: list(doubt.choices)}, "columns": list(doubt.columns)}
        save(source, report={"needs": doubt.option, **offer})
        raise


def refuse_unknown_labels(source: Import, plan: Plan) -> None:
    if len(plan.unknown_labels) and not source.options.get("add_classes"):
        first = plan.unknown_labels.sort("file", "line").row(0, named=True)
        raise refusal(
            first["file"],
            first["line"],
            f"{quoted(first['label'])} is not one of the project's classes. "
            "Add it with `add_classes`, or map it to a class with `relabel`.",
        )


def has_twin(source: Import) -> bool:
    """Any other file writes its rows even if none is new, so that they outlive an undo."""
    same = Import.objects.filter(project=source.project_id, kind=source.kind, digest=source.digest)
    return any(twin.title == source.title for twin in same.filter(visible=True))


def save(source: Import, **fields: object) -> None:
    with writing():
        progress.record(source)
        for name, value in fields.items():
            setattr(source, name, value)
        source.save(update_fields=list(fields))
