"""The qualifying round, the gold score, and pausing."""

from collections.abc import Mapping
from typing import Any

from annotations.models import Annotator, Item, Project, Seat
from annotations.queue.requests import ItemState, QueueRequest
from annotations.votes import casting
from annotations.votes.lock import locked

FEWEST_CHECKS = 5  # before a score can pause anyone, where there are as many gold items
SCORED_CHECKS = 50  # the latest, so that a good start does not cover for ever
JUDGED_EVERY = 5  # votes. A pause straight after a wrong answer would give the gold item away.


def score(seat: Seat) -> tuple[int, int]:
    """Right answers, and checks."""
    return casting.gold_score(seat.annotator_id, after=seat.scored_after, most=SCORED_CHECKS)


def falls_short(project: Project, seat: Seat, fewest: int) -> bool:
    if not project.min_gold_score:
        return False
    right, checked = score(seat)
    return checked >= max(1, fewest) and right / checked < project.min_gold_score


def gold_items(project: Project, most: int) -> int:
    return Item.objects.filter(project=project, has_gold=True)[:most].count()


def after_vote(request: QueueRequest) -> None:
    seat = request.seat
    if request.in_round:
        progress = round_progress(request)
        if progress["done"] >= progress["of"]:
            end_round(request)
        return
    seat.qualified = True  # a round that is set up later is for newcomers
    is_due = (
        request.has_gold and request.project.min_gold_score and seat.labelled % JUDGED_EVERY == 0
    )
    if is_due and not seat.paused:
        seat.paused = falls_short(request.project, seat, gold_items(request.project, FEWEST_CHECKS))


def round_progress(request: QueueRequest) -> dict[str, int]:
    return {
        "done": casting.items_in_round(request.seat.annotator_id),
        "of": gold_items(request.project, request.project.qualifying_items),
    }


def end_round(request: QueueRequest) -> None:
    request.seat.qualified = True
    request.seat.paused = falls_short(request.project, request.seat, fewest=1)


def feedback(
    request: QueueRequest, item: ItemState, answers: Mapping[int, int]
) -> dict[str, Any] | None:
    """About these answers, which are final. `label` is the right one to the first with gold."""
    answered = (q for q in request.questions.values() if q.id in answers)
    checked = [q for q in answered if item.gold.get(q.id) in q.classes]
    if not checked:
        return None
    right = {q.key: q.classes[item.gold[q.id]] for q in checked}
    return {
        "correct": all(answers[q.id] == item.gold[q.id] for q in checked),
        "label": right[checked[0].key],
        "answers": right,
        "answer_ids": {str(q.id): item.gold[q.id] for q in checked},
    }


def paused_annotators(project: Project) -> list[tuple[Annotator, int, int]]:
    """Each with their right answers and their checks."""
    paused = Annotator.objects.filter(project=project, seat__paused=True).select_related("seat")
    return [(annotator, *score(annotator.seat)) for annotator in paused.order_by("name")]


def other_obstacle(annotator: Annotator) -> str | None:
    """What, besides a pause, keeps them from labelling."""
    user = annotator.user
    if annotator.excluded:
        return "they are excluded, which you can undo under Annotators"
    if not (user and user.is_active):
        return "their account is disabled"
    is_member = user.is_superuser or user.memberships.filter(project=annotator.project_id).exists()
    return None if is_member else "they are no longer in the project"


def resume(annotator: Annotator) -> bool:
    """End a pause, with a fresh score. Returns whether there was one."""
    with locked(annotator.project_id):
        paused = Seat.objects.filter(annotator=annotator, paused=True)
        return bool(paused.update(paused=False, scored_after=casting.last_check(annotator.pk)))


def resume_those_who_pass(project: Project) -> None:
    for seat in Seat.objects.filter(project=project, paused=True):
        if not falls_short(project, seat, fewest=1):
            Seat.objects.filter(pk=seat.pk).update(paused=False)
