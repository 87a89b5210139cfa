"""Keep each item's count of filled slots, by which the queue finds work."""

import polars as pl
from django.db.models import Count
from django.dispatch import Signal

from annotations.database import ID, LIST_CHUNK, execute, frame
from annotations.jobs.dispatch import enqueue_once
from annotations.jobs.registry import task
from annotations.models import Annotator, Import, Item, Job, Project
from annotations.votes import rules
from annotations.votes.lock import locked
from annotations.votes.reading import visible, visible_imports

recounted = Signal()  # with `project_id`, and `freed`: whether a slot may have come free
COUNT_ONE = f"UPDATE annotations_item AS i SET filled = {rules.item_filled()} WHERE id = %(item)s"


def levels(project: Project) -> tuple[int, dict[int, int]]:
    """How many items have known labels, and how many others have each number of filled slots."""
    items = Item.objects.filter(project=project)
    if Import.objects.filter(project=project, written=True, visible=False).exists():
        items = visible(Item, project)  # otherwise the index alone answers
    counts = dict(items.values_list("filled").annotate(count=Count("*")).order_by())
    return counts.pop(Item.GOLD, 0) + counts.pop(Item.DECIDED, 0), counts


def fillers(project_id: int) -> pl.Series:
    """The ids of the annotators whose votes fill slots, those of hidden imports too."""
    rows = Annotator.objects.filter(rules.Where(rules.fills_slots), project=project_id)
    return frame(rows, {"id": ID})["id"]


def recount_item(item_id: int) -> None:
    execute(COUNT_ONE, item=item_id)


def recount(project_id: int, added_to: pl.Series | None = None) -> None:
    """All the items, or those that have gained votes or gold labels. In an exclusive job."""
    filled = rules.item_filled(visible_imports(project_id))
    update = f"UPDATE annotations_item AS i SET filled = {filled}, has_gold = {rules.ITEM_HAS_GOLD}"
    ids = added_to
    if ids is None:
        ids = frame(Item.objects.filter(project=project_id), {"id": ID})["id"]
    for chunk in ids.unique().sort().to_frame().iter_slices(LIST_CHUNK):
        listed = ", ".join(map(str, chunk.to_series()))
        with locked(project_id):
            execute(f"{update} WHERE i.id IN ({listed})")
    recounted.send(None, project_id=project_id, freed=added_to is None)


def recount_soon(project_id: int) -> None:
    """For a change that a request makes, and that may touch every item."""
    enqueue_once(project_id, "recount", exclusive=True)


@task("recount", tidies=True)
def recount_job(job: Job) -> None:
    assert job.project_id
    recount(job.project_id)
