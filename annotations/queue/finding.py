"""Find an item for an annotator, at a cost that does not grow with the project.

A cursor passes whatever its annotator cannot take now, and never returns. A slot that is freed
later becomes an `Opening`, and those have a cursor of their own.
"""

import random
from dataclasses import dataclass
from itertools import islice

from annotations.adaptive.serving import candidates
from annotations.models import Item
from annotations.queue import sql
from annotations.queue.turns import Facts, Turn

FIRST_SPAN, WIDEST_SPAN = 24, 4000  # ids that one query looks through
RANDOM_TRIES = 5
ADAPTIVE_TRIES = 200
LAST_ID = 2**62
dice = random.SystemRandom()


class UnfinishedSearchError(Exception):
    """Others have waited long enough. The cursors keep the progress for another turn."""


@dataclass
class Search:
    turn: Turn
    lane: sql.Lane
    cursor: str  # the seat's field
    gold: bool = False

    def __post_init__(self) -> None:
        low, high = (Item.NO_SLOTS, Item.NO_SLOTS) if self.gold else (0, self.turn.cap - 1)
        self.params = {"low": low, "high": high, **self.turn.ids}

    def in_order(self) -> Facts | None:
        seat, span = self.turn.seat, FIRST_SPAN
        while first := self.first_after(getattr(seat, self.cursor)):
            item, passed = self.look(first, first + span)
            setattr(seat, self.cursor, passed)
            if item:
                return item if item.visible else None
            self.turn.windows_left -= 1
            if self.turn.windows_left < 0:
                raise UnfinishedSearchError
            span = min(span * 8, WIDEST_SPAN)
        return None

    def at_random(self) -> Facts | None:
        """Among items in their order, a gold check would stand out by its key."""
        if not (earliest := self.in_order()):
            return None
        end = sql.value(self.lane.last, last=LAST_ID, **self.params)
        for _ in range(RANDOM_TRIES):
            end = dice.randint(earliest.id, end)
            if first := self.first_after(end - 1):
                item, _ = self.look(first, first + FIRST_SPAN)
                if item and item.visible:
                    return item
        return earliest

    def first_after(self, position: int) -> int | None:
        return sql.value(self.lane.first, after=position, **self.params)

    def look(self, first: int, last: int) -> tuple[Facts | None, int]:
        """The first item to stop at, and the position up to which there is nothing."""
        turn = self.turn
        found = sql.rows(self.lane.window, first=first, last=last, **self.params)
        for position, item_id, filled in found:
            if not self.gold and filled + turn.held[item_id] >= turn.cap:
                continue
            # An import that is still being written has the last ids, and cursors wait there.
            item = untaken(turn, item_id)
            if item and (self.accepts(item) if item.visible else not item.undone):
                return item, position - 1
        if len(found) == sql.WINDOW_ROWS:
            return None, found[-1][0]
        return None, sql.value(self.lane.last, last=last, **self.params)

    def accepts(self, item: Facts) -> bool:
        return item.unseen and item.gold is not None if self.gold else is_work(self.turn, item)


def untaken(turn: Turn, item_id: int) -> Facts | None:
    return None if any(item_id == offer.id for offer in turn.offers) else turn.item(item_id)


def is_work(turn: Turn, item: Facts) -> bool:
    return item.unseen and item.gold is None and turn.has_room(item)


def gold_item(turn: Turn) -> Facts | None:
    return Search(turn, sql.ITEMS, "gold_cursor", gold=True).at_random()


def opening(turn: Turn) -> Facts | None:
    return Search(turn, sql.OPENINGS, "opening_cursor").in_order()


def items(turn: Turn) -> Search:
    return Search(turn, sql.ITEMS, "item_cursor")


def most_helpful(turn: Turn, spare: int) -> Facts | None:
    ranked = candidates(turn.project, turn.seat.annotator_id, turn.held, spare)
    found = (untaken(turn, item_id) for item_id in islice(ranked, ADAPTIVE_TRIES))
    return next((item for item in found if item and is_work(turn, item)), None)


def more_open_than(turn: Turn, count: int) -> bool:
    return bool(sql.value(sql.MORE_OPEN_THAN, cap=turn.cap, count=count, **turn.ids))


def all_gold(turn: Turn) -> bool:
    return turn.has_gold and not sql.value(
        sql.MORE_OPEN_THAN, cap=Item.NO_SLOTS, count=0, **turn.ids
    )
