"""How adaptive mode enters the queue. The queue leases items; this ranks them."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from aggregator import adaptive
from aggregator.adaptive.policy import CHECK_EVERY
from annotations.database import execute, query, value
from annotations.models import OpenItem, Project
from annotations.queue import sql
from annotations.queue.adaptive import reliabilities
from annotations.queue.adaptive.ranks import LEVEL, UNVOTED, rank, rules_of
from annotations.runs.automatic import run_is_coming
from annotations.votes.casting import open_ballots

COMPARED = 8  # of the items with the highest priority, by what this annotator would add
CLOSE = 15 * LEVEL  # further below the top than this, an item is no rival to it
UNSEEN_BY_RANK = f"""
    SELECT i.id, i.paid, i.rank FROM annotations_openitem i
    WHERE i.project_id = %(project)s AND {{}} AND {sql.UNSEEN}
    ORDER BY i.rank DESC LIMIT %(count)s"""
ANY_BY_RANK = UNSEEN_BY_RANK.format("TRUE")
UNVOTED_BY_RANK = UNSEEN_BY_RANK.format(UNVOTED)
RETIRE = "DELETE FROM annotations_openitem WHERE id = %(item)s"
KEEP_OPEN = """
    INSERT INTO annotations_openitem (id, project_id, rank, paid)
    VALUES (%(item)s, %(project)s, %(rank)s, %(paid)s)
    ON CONFLICT (id) DO UPDATE SET rank = excluded.rank, paid = excluded.paid"""


def candidates(
    project: Project, annotator_id: int, leased: Counter[int], spare: int, unvoted: bool = False
) -> Iterable[int]:
    """Item ids, best first; none unless more than `spare` are free.

    A vote on its way may settle its item, so a leased item is offered only for its fewest votes.
    """
    count = max(COMPARED, spare + 1) + len(leased)
    found = query(
        UNVOTED_BY_RANK if unvoted else ANY_BY_RANK,
        project=project.pk,
        annotator=annotator_id,
        count=count,
    )
    free = {
        item_id: item_rank
        for item_id, paid, item_rank in found
        if item_id not in leased or (paid + leased[item_id] < project.min_votes and not unvoted)
    }
    if len(free) <= spare:
        return []
    ids, best = list(free), max(free.values())
    rivals = [item_id for item_id in ids[:COMPARED] if free[item_id] > best - CLOSE]
    return by_worth(project, annotator_id, rivals) + ids[len(rivals) :]


def by_worth(project: Project, annotator_id: int, item_ids: list[int]) -> list[int]:
    """An item is worth the sum of what this annotator's answers to its questions are."""
    ballots = open_ballots(item_ids) if len(item_ids) > 1 else {}
    if not any(any(by_question.values()) for by_question in ballots.values()):
        return item_ids  # nothing tells them apart
    total: dict[int, float] = defaultdict(float)
    for question, learnt in reliabilities.latest(project.pk).items():
        if asked := {item: each[question] for item, each in ballots.items() if question in each}:
            beliefs, annotator = learnt.beliefs(asked), np.array([learnt.code(annotator_id)])
            worth = adaptive.worth(beliefs, rules_of(project), learnt.reliabilities, annotator)
            for item_id, part in zip(asked, worth.tolist(), strict=True):
                total[item_id] += part
    return sorted(item_ids, key=lambda item_id: -total[item_id])


def rank_again(project: Project, item_id: int) -> None:
    """Judge the item afresh from its own votes. It retires once all its questions do."""
    learnt, ballots = reliabilities.latest(project.pk), open_ballots([item_id])[item_id]
    if not ballots.keys() <= learnt.keys():  # a refresh is on its way
        return
    judged = (
        learnt[question].level(rules_of(project), item_id % CHECK_EVERY, frozenset(cast.items()))
        for question, cast in ballots.items()
    )
    if still_open := [each for each in judged if each]:
        levels, paid = zip(*still_open, strict=True)
        row = {"item": item_id, "project": project.pk, "paid": min(paid)}
        execute(KEEP_OPEN, rank=rank(max(levels), item_id), **row)
    else:
        execute(RETIRE, item=item_id)


def wants(item_id: int) -> bool:
    return OpenItem.objects.filter(pk=item_id).exists()


def any_open(project: Project) -> bool:
    return OpenItem.objects.filter(project=project).exists()


def expects_more(project: Project, annotator_id: int) -> bool:
    """Whether a run is to come that could bring back an item for this annotator."""
    ids = {"project": project.pk, "annotator": annotator_id}
    return run_is_coming(project.pk) and bool(value(sql.COULD_TAKE, cap=project.max_votes, **ids))
