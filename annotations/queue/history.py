"""An annotator's own work: how far they are, and what they answered."""

from typing import Any

from django.contrib.auth.models import User

from annotations.database import writing
from annotations.models import Project, Seat, Skip, Vote
from annotations.queue import counts, offers, sql

PAGE = 20
FEWEST_BETWEEN_ESTIMATES = 20  # votes


def own_votes(project: Project, user: User, before: int | None) -> dict[str, Any]:
    """The newest first. `older` is the `before` of the next page."""
    seat = seat_of(project, user)
    votes = Vote.objects.standing().filter(annotator=seat.annotator_id or 0, source=None)
    if before:
        votes = votes.filter(id__lt=before)
    found = list(votes.select_related("item", "label").order_by("-id")[: PAGE + 1])
    return {
        "votes": [
            {
                "item": offers.shown(project.pk, vote.item.key, vote.item.content),
                "label": vote.label.name,
                "cast_at": vote.cast_at,
                "final": vote.gold_check == Vote.Check.ROUND,
            }
            for vote in found[:PAGE]
        ],
        "older": found[PAGE - 1].pk if len(found) > PAGE else None,
    }


def own_progress(project: Project, user: User) -> dict[str, int]:
    seat = seat_of(project, user)
    if seat.goal is None or is_due(seat, seat.goal):
        seat.goal = seat.labelled + items_left(project, seat)
        with writing():
            sql.lock(project.pk)
            Seat.objects.filter(pk=seat.pk).update(goal=seat.goal, goal_set_at=seat.labelled)
    skipped = Skip.objects.filter(annotator=seat.annotator_id or 0).count()
    return {"labelled": seat.labelled, "goal": seat.goal, "skipped": skipped}


def is_due(seat: Seat, goal: int) -> bool:
    """Estimates are rare: a fresh one after each vote would show which votes filled no slot."""
    gap = max(FEWEST_BETWEEN_ESTIMATES, (goal - seat.labelled) // 50)
    return seat.labelled > goal or seat.labelled - seat.goal_set_at >= gap


def items_left(project: Project, seat: Seat) -> int:
    """At most this many, since others may get to them first."""
    whole = counts.progress(project)
    voted = Vote.objects.filter(annotator=seat.annotator_id or 0, source=None)
    awaiting_others = voted.filter(item__filled__lt=project.votes_per_item)
    if project.adaptive:
        return max(0, min(whole.items - seat.labelled, whole.wanted - whole.filled))
    if not whole.wanted:  # every item is gold
        return max(0, whole.items - seat.labelled)
    return max(0, whole.items - whole.complete - awaiting_others.values("item").distinct().count())


def seat_of(project: Project, user: User) -> Seat:
    return Seat.objects.filter(project=project, annotator__user=user).first() or Seat()
