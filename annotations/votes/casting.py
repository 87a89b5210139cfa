"""One person's answers: what stands for them, and the rows that the queue writes."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Exists, F, OuterRef, QuerySet, Subquery
from django.utils import timezone

from annotations.database import execute, query, value
from annotations.models import Item
from annotations.models.votes import Gold, Vote
from annotations.votes import rules, slots
from annotations.votes.revisions import Change, revise
from annotations.votes.rules import Where

Answers = Mapping[int, int | None]  # each question's id to its class's; None takes an answer away
Ballots = dict[int, int]  # each annotator's id to their class's

ADD = """
    INSERT INTO annotations_vote
        (project_id, item_id, annotator_id, question_id, label_id, seconds, cast_at, gold_check)
    VALUES (%(project)s, %(item)s, %(annotator)s, %(question)s, %(label)s, %(seconds)s, %(now)s,
        %(check)s)"""
FEWEST_PEOPLE = f"""
    SELECT MIN({rules.people()}) FROM annotations_item i, annotations_question q
    WHERE i.id = %(item)s AND {rules.REQUIRED}"""
ON_OPEN_QUESTIONS = f"""
    SELECT i.id, q.id, b.annotator_id, b.label_id
    FROM annotations_item i JOIN annotations_question q ON {rules.REQUIRED}
    LEFT JOIN annotations_vote b ON b.item_id = i.id AND b.question_id = q.id
        AND NOT (SELECT excluded FROM annotations_annotator WHERE id = b.annotator_id)
        AND {rules.vote_stands("b")}
    WHERE {rules.GOLD_LABEL} IS NULL AND NOT {rules.IS_DECIDED} AND i.id IN"""
AWAITING_OTHERS = f"""
    SELECT COUNT(*) FROM annotations_item i
    WHERE i.id IN (
            SELECT item_id FROM annotations_vote
            WHERE annotator_id = %(annotator)s AND source_id IS NULL)
        AND i.filled < %(cap)s AND NOT {rules.LACKS_OWN_ANSWER}"""


class Answered(NamedTuple):
    """An item in someone's history."""

    place: int  # the id of their latest vote on it
    key: str
    content: str
    cast_at: Any
    answers: dict[int, int]
    final: bool


def cast(
    project_id: int,
    annotator_id: int,
    item_id: int,
    answers: Answers,
    *,
    seconds: float | None = None,
    gold: Collection[int] = (),
    in_round: bool = False,
) -> None:
    """Call it under the project's lock. `gold` lists the item's questions with a gold label."""
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    row = {"project": project_id, "annotator": annotator_id, "item": item_id, "now": now}
    for question_id, label_id in answers.items():
        check = Vote.Check.HIDDEN.value if question_id in gold else None
        check = Vote.Check.ROUND.value if gold and in_round else check
        execute(ADD, question=question_id, label=label_id, seconds=seconds, check=check, **row)
    slots.recount_item(item_id)
    revise(answers.keys(), Change.NEWS)


def fewest_people(item_id: int) -> int:
    """The item's filled slots, as if no label of it were known."""
    return value(FEWEST_PEOPLE, item=item_id)


def open_ballots(item_ids: Sequence[int]) -> dict[int, dict[int, Ballots]]:
    """By item, then by question: the counted votes on required questions with no known label."""
    # As parameters, so that the database keeps the statement prepared.
    ids = {f"i{place}": item_id for place, item_id in enumerate(item_ids)}
    marks = ", ".join(f"%({name})s" for name in ids)
    found: dict[int, dict[int, Ballots]] = {item_id: defaultdict(dict) for item_id in item_ids}
    for item, question, annotator, label in query(f"{ON_OPEN_QUESTIONS} ({marks})", **ids):
        found[item][question].update({annotator: label} if label else {})
    return found


def awaiting_others(annotator_id: int, cap: int) -> int:
    """How many of the items that they have answered here still have a free slot."""
    return value(AWAITING_OTHERS, annotator=annotator_id, cap=cap)


def _own(annotator_id: int) -> QuerySet[Vote]:
    return Vote.objects.filter(Where(rules.vote_stands), annotator=annotator_id)


def cast_here(annotator_id: int, item_id: int) -> list[int]:
    """The questions on which their standing answer came through the queue."""
    rows = _own(annotator_id).filter(item=item_id).values_list("question", "source")
    return [question for question, source in rows if source is None]


def answered_in_round(annotator_id: int, item_id: int) -> list[int]:
    """The questions whose answer is final, because they then saw the right one."""
    rows = _own(annotator_id).filter(item=item_id).values_list("question", "gold_check")
    return [question for question, check in rows if check == Vote.Check.ROUND]


def _checks(annotator_id: int) -> QuerySet[Vote]:
    return Vote.objects.filter(annotator=annotator_id, gold_check__isnull=False)


def items_in_round(annotator_id: int) -> int:
    rows = _checks(annotator_id).filter(gold_check=Vote.Check.ROUND)
    return rows.values("item").distinct().count()


def last_check(annotator_id: int) -> int:
    return _checks(annotator_id).order_by("id").values_list("id", flat=True).last() or 0


def gold_score(annotator_id: int, *, after: int, most: int) -> tuple[int, int]:
    """Right answers, and checks. They follow today's gold labels, should one be corrected."""
    gold = Gold.objects.filter(
        Where(rules.gold_stands), item=OuterRef("item"), question=OuterRef("question")
    )
    rows = _checks(annotator_id).filter(Where(rules.vote_stands), id__gt=after).order_by("-id")
    rows = rows.annotate(truth=Subquery(gold.values("label"))).filter(truth__isnull=False)
    right = [label == truth for label, truth in rows.values_list("label", "truth")[:most]]
    return sum(right), len(right)


def history(annotator_id: int, *, before: int | None, most: int) -> list[Answered]:
    """The items that they have answered here, the latest first."""
    own = _own(annotator_id).filter(source=None)
    later = own.alias(n=F("id") + 0).filter(item=OuterRef("item"), n__gt=OuterRef("id"))
    latest = own.filter(~Exists(later), id__lt=before or 2**62).order_by("-id")
    shown = list(latest.values_list("id", "item", "cast_at", "gold_check")[:most])
    items = Item.objects.in_bulk([item_id for _, item_id, *_ in shown])
    answers: dict[int, dict[int, int]] = defaultdict(dict)
    rows = _own(annotator_id).filter(item__in=list(items))
    for item_id, question_id, label_id in rows.values_list("item", "question", "label"):
        answers[item_id][question_id] = label_id
    return [
        Answered(n, items[i].key, items[i].content, at, answers[i], check == Vote.Check.ROUND)
        for n, i, at, check in shown
    ]
