"""The qualifying round, the gold score, and pausing."""

from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery

from annotations.database import writing
from annotations.models import Annotator, Gold, Item, LabelClass, Project, Seat, Vote
from annotations.queue import sql
from annotations.queue.turns import Facts, Turn

FEWEST_CHECKS = 5  # before a score can pause anyone, outside the qualifying round
SCORED_CHECKS = 50  # the latest, so that a good start does not cover for ever
JUDGED_EVERY = 5  # votes. A pause straight after a wrong answer would give the gold item away.


def checks_of(seat: Seat) -> QuerySet[Vote]:
    return Vote.objects.filter(annotator=seat.annotator_id, gold_check__isnull=False)


def score(seat: Seat) -> tuple[int, int]:
    """Right answers, and checks. They follow today's gold labels, should one be corrected."""
    gold = Gold.objects.standing().filter(item=OuterRef("item"))
    latest = checks_of(seat).filter(id__gt=seat.scored_after).order_by("-id")[:SCORED_CHECKS]
    answers = latest.values_list("item", "label", Subquery(gold.values("label")[:1]))
    right = {item: label == truth for item, label, truth in reversed(list(answers)) if truth}
    return sum(right.values()), len(right)


def falls_short(project: Project, seat: Seat, fewest: int) -> bool:
    if not project.min_gold_score:
        return False
    right, checked = score(seat)
    return checked >= fewest and right / checked < project.min_gold_score


def after_vote(turn: Turn) -> None:
    seat = turn.seat
    if turn.in_round:
        progress = round_progress(turn)
        if progress["done"] >= progress["of"]:
            end_round(turn)
        return
    seat.qualified = True  # a round that is set up later is for newcomers
    if turn.has_gold and seat.labelled % JUDGED_EVERY == 0 and not seat.paused:
        seat.paused = falls_short(turn.project, seat, FEWEST_CHECKS)


def round_progress(turn: Turn) -> dict[str, int]:
    gold = Item.objects.filter(project=turn.project, filled=Item.NO_SLOTS)
    return {
        "done": checks_of(turn.seat).filter(gold_check=Vote.Check.ROUND).count(),
        "of": gold[: turn.project.qualifying_items].count(),
    }


def end_round(turn: Turn) -> None:
    turn.seat.qualified = True
    turn.seat.paused = falls_short(turn.project, turn.seat, fewest=1)


def answered_in_round(turn: Turn, item: Facts) -> bool:
    own = Vote.objects.filter(item=item.id, annotator=turn.seat.annotator_id)
    return own.filter(gold_check=Vote.Check.ROUND).exists()


def feedback(item: Facts, label_id: int | None) -> dict[str, Any] | None:
    if not (truth := LabelClass.objects.filter(pk=item.gold or 0).first()):
        return None
    return {"correct": label_id == truth.pk, "label": truth.name}


def paused_annotators(project: Project) -> list[tuple[Annotator, int, int]]:
    """Each with their right answers and their checks."""
    paused = Annotator.objects.filter(project=project, seat__paused=True).select_related("seat")
    return [(annotator, *score(annotator.seat)) for annotator in paused.order_by("name")]


def resume(annotator: Annotator) -> None:
    """Let them label again, with a fresh score."""
    with writing():
        sql.lock(annotator.project_id)
        if seat := Seat.objects.filter(annotator=annotator, paused=True).first():
            newest = checks_of(seat).order_by("id").values_list("id", flat=True).last()
            seat.paused, seat.scored_after = False, newest or 0
            seat.save()


def resume_those_who_pass(project: Project) -> None:
    for seat in Seat.objects.filter(project=project, paused=True):
        if not falls_short(project, seat, fewest=1):
            Seat.objects.filter(pk=seat.pk).update(paused=False)
