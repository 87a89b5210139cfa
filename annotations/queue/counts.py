"""The queue's progress, and what it does when something other than a vote changes its slots."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q
from django.dispatch import receiver

from annotations.database import value
from annotations.models import (
    Annotator,
    ExpiredLease,
    Item,
    Project,
    Question,
    RequeuedItem,
    Seat,
    Skip,
)
from annotations.queue import checks, leases, requests, search, sql
from annotations.queue.adaptive import refresh, serving
from annotations.queue.adaptive.spending import spending
from annotations.votes import decisions, slots
from annotations.votes.lock import lock, locked


@dataclass(frozen=True)
class Progress:
    items: int
    complete: int  # items that need no more votes
    filled: int  # slots
    wanted: int


def progress(project: Project) -> Progress:
    known, levels = slots.levels(project)
    total, cap = known + sum(levels.values()), project.votes_per_item
    if project.adaptive:
        now = spending(project)
        to_come = now.needed if now.left is None else min(now.needed, now.left)
        return Progress(total, now.retired, now.spent, now.spent + to_come)
    return Progress(
        items=total,
        complete=known + sum(count for filled, count in levels.items() if filled >= cap),
        filled=sum(count * min(filled, cap) for filled, count in levels.items()),
        wanted=(total - known) * cap,
    )


def needs_more_people(project: Project) -> bool:
    """Whether items are open, and everyone who has begun to label has done all that they can."""
    is_member = Q(annotator__user__memberships__project=project) | Q(
        annotator__user__is_superuser=True
    )
    seats = Seat.objects.filter(is_member, project=project, paused=False, annotator__excluded=False)
    at_work = set(
        seats.filter(annotator__user__is_active=True, labelled__gt=0).values_list(
            "annotator", flat=True
        )
    )
    if not at_work or (project.budget is not None and requests.spent(project) >= project.budget):
        return False
    if project.adaptive:
        return serving.any_open(project) and not any(
            serving.candidates(project, each, Counter(), 0) for each in at_work
        )
    ids = {"project": project.pk, "cap": project.votes_per_item}
    could_take = (value(sql.COULD_TAKE, annotator=each, **ids) for each in at_work)
    return bool(value(sql.MORE_OPEN_THAN, count=0, **ids)) and not any(could_take)


@receiver(slots.recounted)
def after_recount(project_id: int, freed: bool, **_: Any) -> None:
    with locked(project_id):
        rewound = {"item_cursor": 0} if freed else {}
        Seat.objects.filter(project=project_id).update(gold_cursor=0, goal=None, **rewound)
    project = Project.objects.get(pk=project_id)
    if project.adaptive:
        refresh.refresh(project)  # new votes on any item change the reliabilities
    else:
        advance_cursors(project)


@receiver(decisions.decided)
def after_decision(question: Question, item_id: int, **_: Any) -> None:
    project = Project.objects.get(pk=question.project_id)
    if project.adaptive:
        serving.rank_again(project, item_id)
    elif Item.objects.filter(pk=item_id, filled__lt=project.votes_per_item).exists():
        leases.requeue(project.pk, item_id)


def advance_cursors(project: Project) -> None:
    """Pass long stretches of someone's own votes now, and not while they wait for an item."""
    busy = Q(imported=True) | Q(seat__labelled__gt=search.WIDEST_SPAN)
    for annotator in Annotator.objects.filter(busy, project=project, user__isnull=False):
        assert annotator.user_id
        arrived = False
        while not arrived:
            with locked(project.pk):
                Seat.objects.get_or_create(project=project, annotator=annotator)
                if not (request := requests.begin(project, annotator.user_id)):
                    break
                with suppress(search.UnfinishedSearchError):
                    search.items(request).in_order()
                    arrived = True
                request.save()


def forget_deleted_ids() -> None:
    """After a restore, the ids of rows that were deleted can be given out again."""
    Seat.objects.update(item_cursor=0, requeued_cursor=0, gold_cursor=0)
    for table in (Skip, ExpiredLease, RequeuedItem):
        table.objects.exclude(Exists(Item.objects.filter(id=OuterRef("item")))).delete()


def settings_changed(project: Project, changed: set[str]) -> None:
    """Called in the transaction that saves the settings. Each request notices a new cap itself."""
    if changed:
        Seat.objects.filter(project=project).update(goal=None)
    if "min_gold_score" in changed:
        checks.resume_those_who_pass(project)
    refresh.settings_changed(project, changed)


def member_left(project: Project, user: User) -> None:
    """Called in the transaction that removes the member."""
    lock(project.pk)
    for seat in Seat.objects.filter(project=project, annotator__user=user):
        leases.expire(seat)
