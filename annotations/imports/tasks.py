"""An import, on the worker: read, plan, write out of sight, then show it all at once."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl
from django.contrib.auth.models import User

from aggregator.formats import Ambiguous, Reading
from aggregator.formats.problems import listed, quoted, refusal
from annotations import fields
from annotations.database import writing
from annotations.imports import added_content, reading
from annotations.imports.plan import Plan, make_plan
from annotations.imports.removing import sweep
from annotations.imports.summary import summarise
from annotations.imports.uploads import delete_files
from annotations.imports.writing import write
from annotations.jobs import progress
from annotations.jobs.dispatch import enqueue_chore
from annotations.jobs.registry import task
from annotations.models import Annotator, Import, Job, Project, Question, State
from annotations.runs.actions import aggregate_all
from annotations.votes import batches, slots
from annotations.votes.annotators import annotator_for
from annotations.votes.reading import has_votes, visible


@task("preview", waits=False)
def preview(job: Job) -> None:
    planned(Import.objects.get(pk=job.pk))
    progress.finish(job, State.PREVIEWED)


def sweep_after_failure(job: Job) -> None:
    source = Import.objects.get(pk=job.pk)
    if source.written:
        batches.hide(source)
        enqueue_chore(source.project, "sweep-imports")


@task("import", on_failure=sweep_after_failure)
def carry_out(job: Job) -> None:
    source = Import.objects.get(pk=job.pk)
    project = source.project
    assert project
    added_to = None  # an attempt that resumes after the rows were shown recounts every item
    if not source.visible:
        sweep(job)
        plan = planned(source)
        refuse_unknown_labels(source, plan)
        fields.note_names(project, plan.kept_fields, plan.hidden_fields)
        if twin := twin_of(source):
            save(source, arguments=source.arguments | {"twin": twin.pk})
        else:
            added_to = write_and_show(source, plan)
    if source.visible:
        progress.report(source, 1, "Updating the queue")
        added_content.apply(source)
        slots.recount(project.pk, added_to)
    with writing():
        progress.finish(job)
        if source.options.get("aggregate") and has_votes(project):
            aggregate_all(project, by=source.created_by)
    delete_files(source)


def write_and_show(source: Import, plan: Plan) -> pl.Series | None:
    """Returns the ids of the items to recount, or None for all."""
    save(source, written=True)
    added_to, counts = write(source, plan), source.report["counts"]
    everywhere = counts["new_items"] or counts["clusterings"]
    asked = set(visible(Question, source.project).values_list("id", flat=True))
    news = asked if everywhere else set(plan.meanings["question_id"].drop_nulls())
    batches.show(
        source, news if source.report["changes"] else [], set(plan.withdrawn["question_id"])
    )
    adds_questions = Question.objects.filter(source=source).exists()
    return None if adds_questions or len(plan.withdrawn) else added_to


def planned(source: Import) -> Plan:
    progress.report(source, 0.1, "Reading")
    with choices_kept(source):
        found, archives = reading.read(source)
        if source.project and source.task == "import":
            found = completed(source, source.project, found)
        progress.report(source, 0.6, "Comparing with the project")
        plan = make_plan(source, found, archives)
    save(source, report=summarise(source, plan), row_prefix=source.row_prefix)
    return plan


def completed(source: Import, project: Project, found: Reading) -> Reading:
    """The steps that a preview does without."""
    if source.kind == Import.Kind.VECTORS:
        progress.report(source, 0.3, "Finding clusters")
        return reading.vector_clusterings(project, found)
    if source.kind == Import.Kind.ANNOTATORS:  # it may describe members who have yet to vote
        taken = Annotator.objects.filter(project=project).values("name")
        names = set(found.annotators["worker"])
        for user in User.objects.filter(memberships__project=project).exclude(username__in=taken):
            if user.username in names:
                annotator_for(project, user)
    return found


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
    if plan.unknown_labels.is_empty() or source.options.get("add_classes"):
        return
    first = plan.unknown_labels.sort("file", "line").row(0, named=True)
    keys = list(visible(Question, source.project).values_list("key", flat=True))
    of = f"the classes of {quoted(first['key'])}" if len(keys) > 1 else "the project's classes"
    cause = (
        f"{quoted(first['label'])} is not one of {of}. "
        "Add it with `add_classes`, or map it to a class with `relabel`."
    )
    if first["key"] not in keys:
        names = plan.meanings["question"].unique(maintain_order=True).to_list()
        cause = (
            f"the file answers {listed(names)}, and the project asks {listed(keys)}. Pick one with "
            "`question`, match them with `question_keys`, or add the new ones with `add_classes`."
        )
    raise refusal(first["file"], first["line"], cause)


def twin_of(source: Import) -> Import | None:
    """The import just before, if this one repeats it. Any other writes its rows, even if none is
    new, so that they outlive an undo."""
    last = Import.objects.filter(project=source.project_id, visible=True).order_by("id").last()
    if not last or source.report["changes"]:
        return None
    counts = [[each.report["counts"][n] for n in ("votes", "gold")] for each in (last, source)]
    same = (last.kind, last.digest, counts[0]) == (source.kind, source.digest, counts[1])
    return last if same else None


def save(source: Import, **fields: object) -> None:
    with writing():
        progress.record(source)
        for name, value in fields.items():
            setattr(source, name, value)
        source.save(update_fields=list(fields))
