"""An annotator's own work: how far they are, and what they answered."""

from typing import Any

from django.contrib.auth.models import User

from annotations.models import Project, Seat, Skip
from annotations.queue import counts, offers, requests
from annotations.votes import casting, questionnaire
from annotations.votes.lock import locked

PAGE = 20
FEWEST_BETWEEN_ESTIMATES = 20  # votes


def own_votes(project: Project, user: User, before: int | None) -> dict[str, Any]:
    """The newest first. `older` is the `before` of the next page."""
    found = casting.history(seat_of(project, user).annotator_id or 0, before=before, most=PAGE + 1)
    questions = questionnaire.of_version(project.pk, project.questions_version)
    votes = []
    for each in found[:PAGE]:
        answers = offers.answers(questions, each.answers)
        votes.append(
            {
                "item": offers.shown(project, each.key, each.content) | answers,
                "label": next(iter(answers["answers"].values()), ""),
                "answers": answers["answers"],
                "cast_at": each.cast_at,
                "final": each.final,
            }
        )
    return {"votes": votes, "older": found[PAGE - 1].place if len(found) > PAGE else None}


def own_progress(project: Project, user: User) -> dict[str, int]:
    seat = seat_of(project, user)
    if seat.goal is None or is_due(seat, seat.goal):
        seat.goal = seat.labelled + items_left(project, seat)
        with locked(project.pk):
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
    if project.adaptive:
        left = min(whole.items - seat.labelled, whole.wanted - whole.filled)
    elif not whole.wanted:  # every item is gold
        left = whole.items - seat.labelled
    else:
        answered = casting.awaiting_others(seat.annotator_id or 0, project.votes_per_item)
        left = whole.items - whole.complete - answered
    if project.budget is not None:
        left = min(left, project.budget - requests.spent(project))
    return max(0, left)


def seat_of(project: Project, user: User) -> Seat:
    return Seat.objects.filter(project=project, annotator__user=user).first() or Seat()
