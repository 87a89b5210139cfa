"""Decide what an annotator holds at the end of a turn, and tell them."""

from typing import Any

import orjson

from annotations.adaptive import serving
from annotations.content import describe
from annotations.models import Job
from annotations.models.jobs import UNFINISHED
from annotations.queue import checks, finding, turns
from annotations.queue.turns import Facts, Turn

MOST_SPARE = 20  # items kept free for members who are not at work
RENEWAL_SECONDS = 5  # a hold that is this fresh is not worth a write


def offer(turn: Turn) -> dict[str, Any] | None:
    """The reply to `next/`, or None if the search needs another turn."""
    left = votes_left(turn)
    most = 0 if turn.stopped else 1 if turn.in_round else 2
    if left is not None:
        most = min(most, left - turn.held.total())
    keep_holds(turn, most)
    try:
        while len(turn.offers) < most and (item := choose(turn)):
            take(turn, item)
    except finding.UnfinishedSearchError:
        if not turn.offers:
            return None
    finally:
        renew_holds(turn)
    current, upcoming, *_ = (
        *(shown(turn.project.pk, o.key, o.content) for o in turn.offers),
        None,
        None,
    )
    return {
        "state": "item" if current else idle_state(turn, left),
        "item": current,
        "upcoming": upcoming,
        "labelled": turn.seat.labelled,
        "round": checks.round_progress(turn) if current and turn.in_round else None,
    }


def votes_left(turn: Turn) -> int | None:
    return serving.votes_left(turn.project, turn.seat) if turn.project.adaptive else None


def keep_holds(turn: Turn, most: int) -> None:
    """An import or a new setting may have filled an item since it was offered."""
    for item_id in turns.held_by(turn.seat):
        item = turn.item(item_id)
        wanted = item and item.unseen and (item.gold or (turn.has_room(item) and not turn.in_round))
        if item and wanted and len(turn.offers) < most:
            take(turn, item)
        else:
            turns.release(turn.seat, item_id)


def renew_holds(turn: Turn) -> None:
    seat, until = turn.seat, turn.now + 60 * turn.project.hold_minutes
    turns.hold(seat, [item.id for item in turn.offers], turn.now)
    if not turn.offers:
        seat.held_until = None
    elif abs(until - (seat.held_until or 0)) > RENEWAL_SECONDS:
        seat.held_until = until


def take(turn: Turn, item: Facts) -> None:
    turn.offers.append(item)
    turn.held[item.id] += 1


def choose(turn: Turn) -> Facts | None:
    """A gold check only ever stands in for work, so having an item says nothing of its kind."""
    rate = turn.project.gold_rate if turn.has_gold else 0
    work, starts_it = find_work(turn, shuffled=rate > 0)
    if not work:
        is_test = (rate > 0 or turn.in_round) and finding.all_gold(turn)
        return finding.gold_item(turn) if is_test else None
    if (turn.in_round or finding.dice.random() < rate) and (gold := finding.gold_item(turn)):
        return gold
    if turn.in_round:  # the gold items ran out
        checks.end_round(turn)
        if turn.stopped:
            return None
    if starts_it and work.votes + turn.held[work.id] + 1 < turn.cap:
        turns.reopen(turn.project.pk, work.id)  # others follow, so that items get finished
    return work


def find_work(turn: Turn, shuffled: bool) -> tuple[Facts | None, bool]:
    """An item that needs a vote, and whether it was picked at random."""
    # Nobody should have to wait for an item that someone else has only preloaded.
    spare = max(1, turn.holders, min(turn.members - 1, MOST_SPARE)) if turn.offers else 0
    if turn.project.adaptive:
        return finding.most_helpful(turn, spare), False
    if spare and not finding.more_open_than(turn, spare + len(turn.offers) + 2 * turn.holders):
        return None, False
    if item := finding.opening(turn):
        return item, False
    search = finding.items(turn)
    return search.at_random() if shuffled else search.in_order(), shuffled


def idle_state(turn: Turn, left: int | None) -> str:
    if turn.stopped:
        return "paused"
    if left is not None and left <= turn.held.total():
        return "wait" if left > 0 else "finished"
    return "wait" if may_get_work(turn) else "finished"


def may_get_work(turn: Turn) -> bool:
    for item in map(turn.item, turn.held):
        if item and item.unseen and item.gold is None and item.votes < turn.cap:
            return True
    if Job.objects.filter(project=turn.project, exclusive=True, state__in=UNFINISHED).exists():
        return True  # an import or a recount
    return turn.project.adaptive and serving.expects_more(turn.project, turn.seat.annotator_id)


def shown(project_id: int, key: str, content: str) -> dict[str, Any]:
    texts = orjson.loads(content)
    fields = [describe(project_id, name, text) for name, text in texts.items()]
    return {
        "key": key,
        "content": texts,
        "fields": [
            {
                "name": f["name"],
                "type": f["type"],
                "url": None if f["type"] == "text" else f["value"],
            }
            for f in fields
        ],
    }
