"""How adaptive mode enters the queue. The queue holds items; this ranks them and counts."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import polars as pl

from aggregator import adaptive
from aggregator.adaptive.policy import CHECK_EVERY
from annotations.adaptive import backlog, refresh, trust
from annotations.adaptive.ranks import LEVEL, rank, rules_of
from annotations.adaptive.shortlist import shortlist
from annotations.adaptive.spending import spending, spent
from annotations.jobs.sending import enqueue_chore
from annotations.models import Decision, OpenItem, Outlook, Project, Seat
from annotations.queue import sql

COMPARED = 8  # of the items with the highest priority, by what this annotator would add
CLOSE = 15 * LEVEL  # further below the top than this, an item is no rival to it
RULES = {"adaptive", "target_confidence", "min_votes", "max_votes"}
RETIRE = "DELETE FROM annotations_openitem WHERE id = %(item)s"
KEEP_OPEN = """
    INSERT INTO annotations_openitem (id, project_id, rank, paid)
    VALUES (%(item)s, %(project)s, %(rank)s, %(paid)s)
    ON CONFLICT (id) DO UPDATE SET rank = excluded.rank, paid = excluded.paid"""
COULD_TAKE = f"""
    SELECT 1 FROM annotations_item i
    WHERE i.project_id = %(project)s AND i.filled < %(cap)s AND {sql.UNSEEN} LIMIT 1"""


def candidates(
    project: Project, annotator_id: int, held: Counter[int], spare: int
) -> Iterable[int]:
    """Item ids, best first; none unless more than `spare` are free.

    A vote on its way may settle its item, so a held item is offered only for its fewest votes.
    """
    found = shortlist(project.pk, annotator_id, max(COMPARED, spare + 1) + len(held))
    free = {
        item_id: item_rank
        for item_id, paid, item_rank in found
        if item_id not in held or paid + held[item_id] < project.min_votes
    }
    if len(free) <= spare:
        return []
    ids, best = list(free), max(free.values())
    rivals = [item_id for item_id in ids[:COMPARED] if free[item_id] > best - CLOSE]
    return by_worth(project, annotator_id, rivals) + ids[len(rivals) :]


def by_worth(project: Project, annotator_id: int, item_ids: list[int]) -> list[int]:
    ballots = trust.ballots_on(item_ids) if len(item_ids) > 1 else {}
    if not (ballots and (latest := trust.latest(project.pk))):  # nothing tells them apart
        return item_ids
    beliefs, annotator = latest.beliefs(item_ids, ballots), np.array([latest.code(annotator_id)])
    worth = adaptive.worth(beliefs, rules_of(project), latest.reliabilities, annotator)
    return beliefs.numbers[np.argsort(-worth, kind="stable")].tolist()


def vote_changed(
    project: Project,
    annotator_id: int,
    item_id: int,
    old: int | None,
    new: int | None,
    *,
    gold: bool,
) -> None:
    """Judge the item afresh from its own votes, which serves for a change or an undo as well."""
    if gold or not (latest := trust.latest(project.pk)):
        return
    answers = frozenset((who, label) for (_, who), label in trust.ballots_on([item_id]).items())
    if still_open := latest.standing(rules_of(project), item_id % CHECK_EVERY, answers):
        level, paid = still_open
        ids = {"item": item_id, "project": project.pk}
        sql.execute(KEEP_OPEN, rank=rank(level, item_id), paid=paid, **ids)
    else:
        sql.execute(RETIRE, item=item_id)


def wants(project: Project, item_id: int) -> bool:
    decided = Decision.objects.filter(item=item_id)
    return OpenItem.objects.filter(pk=item_id).exists() and not decided.exists()


def expects_more(project: Project, annotator_id: int) -> bool:
    """Whether a run is to come that could bring back an item for this annotator."""
    ids = {"project": project.pk, "annotator": annotator_id}
    return backlog.awaits_run(project) and bool(sql.value(COULD_TAKE, cap=project.max_votes, **ids))


def votes_left(project: Project, seat: Seat | None = None) -> int | None:
    return None if project.budget is None else max(0, project.budget - spent(project, seat))


def progress(project: Project) -> tuple[int, int, int]:
    """Items that need no more votes, votes spent, and votes spent by the end."""
    now = spending(project)
    to_come = now.needed if now.left is None else min(now.needed, now.left)
    return now.retired, now.spent, now.spent + to_come


def settings_changed(project: Project, changed: set[str]) -> None:
    """Called in the transaction that saves the settings."""
    if not changed & RULES:
        return
    if not project.adaptive:
        Outlook.objects.filter(project=project).delete()
    elif refresh.is_quick(project):
        refresh.refresh_now(project)
    else:
        enqueue_chore(project, "recount")


def recounted(project: Project, item_ids: pl.Series | None) -> None:
    """New votes on any item change the reliabilities, and so every item."""
    refresh.refresh_now(project)
