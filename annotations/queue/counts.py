"""Keep the queue's counts true when something other than a vote changes them."""

from contextlib import suppress
from dataclasses import dataclass

import polars as pl
from django.contrib.auth.models import User
from django.db.models import Count, Exists, OuterRef, Q

from annotations import stored
from annotations.adaptive import serving
from annotations.database import LIST_CHUNK, frame, writing
from annotations.models import (
    Annotator,
    Flag,
    Gold,
    Import,
    Item,
    Job,
    Lapse,
    Opening,
    Project,
    Seat,
    Skip,
)
from annotations.queue import checks, finding, sql, turns


@dataclass(frozen=True)
class Progress:
    items: int
    complete: int  # items that need no more votes
    filled: int  # slots
    wanted: int


def progress(project: Project) -> Progress:
    items = Item.objects.filter(project=project)
    if Import.objects.filter(project=project, written=True, visible=False).exists():
        items = items.visible()  # otherwise the index alone answers
    levels = dict(items.values_list("filled").annotate(count=Count("*")).order_by())
    total, cap = sum(levels.values()), project.votes_per_item
    if project.adaptive:
        return Progress(total, *serving.progress(project))
    gold = levels.pop(Item.NO_SLOTS, 0)
    return Progress(
        items=total,
        complete=gold + sum(count for filled, count in levels.items() if filled >= cap),
        filled=sum(count * min(filled, cap) for filled, count in levels.items()),
        wanted=(total - gold) * cap,
    )


def recount(project: Project, item_ids: pl.Series | None = None) -> None:
    """Count the slots of all items, or of these that an import added to. Runs on a worker."""
    project.refresh_from_db()
    if item_ids is None:
        ids = frame(Item.objects.filter(project=project), {"id": stored.ID})["id"]
    else:
        gold = Gold.objects.visible().filter(project=project, item__filled__lt=Item.NO_SLOTS)
        ids = pl.concat([item_ids, frame(gold, {"item_id": stored.ID})["item_id"]])
    for chunk in ids.unique().sort().to_frame().iter_slices(LIST_CHUNK):
        listed = ", ".join(map(str, chunk.to_series()))
        with writing():
            sql.lock(project.pk)
            sql.execute(f"{sql.RECOUNT} WHERE i.id IN ({listed})")
    with writing():
        sql.lock(project.pk)
        rewound = {"item_cursor": 0} if item_ids is None else {}  # an import frees no slot
        Seat.objects.filter(project=project).update(gold_cursor=0, goal=None, **rewound)
    if project.adaptive:
        serving.recounted(project, item_ids)
    else:
        advance_cursors(project)


def advance_cursors(project: Project) -> None:
    """Pass long stretches of someone's own votes now, and not while they wait for an item."""
    busy = Q(imported=True) | Q(seat__labelled__gt=finding.WIDEST_SPAN)
    for annotator in Annotator.objects.filter(busy, project=project, user__isnull=False):
        assert annotator.user_id
        arrived = False
        while not arrived:
            with writing():
                sql.lock(project.pk)
                Seat.objects.get_or_create(project=project, annotator=annotator)
                if not (turn := turns.begin(project, annotator.user_id)):
                    break
                with suppress(finding.UnfinishedSearchError):
                    finding.items(turn).in_order()
                    arrived = True
                turn.save()


def forget_deleted_ids() -> None:
    """After a restore, the ids of rows that were deleted can be given out again."""
    Seat.objects.update(item_cursor=0, opening_cursor=0, gold_cursor=0)
    for table in (Skip, Lapse, Opening):
        table.objects.exclude(Exists(Item.objects.filter(id=OuterRef("item")))).delete()


def recount_job(job: Job) -> None:
    assert job.project
    recount(job.project)


def settings_changed(project: Project, changed: set[str]) -> None:
    """Called in the transaction that saves the settings. Each turn notices a new cap by itself."""
    if changed:
        Seat.objects.filter(project=project).update(goal=None)
    if "min_gold_score" in changed:
        checks.resume_those_who_pass(project)
    serving.settings_changed(project, changed)


def member_left(project: Project, user: User) -> None:
    """Called in the transaction that removes the member."""
    sql.lock(project.pk)
    for seat in Seat.objects.filter(project=project, annotator__user=user):
        turns.expire(seat)


def annotator_merged(old: Annotator, new: Annotator) -> None:
    """Called before `old` is deleted; its votes are `new`'s already."""
    sql.lock(old.project_id)
    for table in (Seat, Skip, Lapse, Flag):
        table.objects.filter(annotator=old).update(annotator=new)
