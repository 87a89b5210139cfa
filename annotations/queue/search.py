"""Find an item for an annotator, at a cost that does not grow with the project.

A cursor passes whatever its annotator cannot take now, and never returns. An item whose slot is
freed later becomes a `RequeuedItem`, and those have a cursor of their own.
"""

import random
from dataclasses import dataclass
from itertools import islice

from annotations.database import query, value
from annotations.models import Item
from annotations.queue import sql
from annotations.queue.adaptive.serving import candidates
from annotations.queue.requests import ItemState, QueueRequest

FIRST_SPAN, WIDEST_SPAN = 24, 4000  # ids that one query looks through
RANDOM_TRIES = 5
ADAPTIVE_TRIES = 200
LAST_ID = 2**62
dice = random.SystemRandom()


class UnfinishedSearchError(Exception):
    """Others have waited long enough. The cursors keep the progress for another transaction."""


@dataclass
class Search:
    request: QueueRequest
    lane: sql.Lane
    cursor: str | None  # the seat's field; without one it starts from the beginning
    cap: int = 0  # only items with fewer filled slots; by default the project's

    def __post_init__(self) -> None:
        self.cap = self.cap or self.request.cap
        self.params = {"cap": self.cap, **self.request.ids}

    def in_order(self) -> ItemState | None:
        seat, span = self.request.seat, FIRST_SPAN
        passed = getattr(seat, self.cursor) if self.cursor else 0
        while first := self.first_after(passed):
            item, passed = self.look(first, first + span)
            if self.cursor:
                setattr(seat, self.cursor, passed)
            if item:
                return item if item.visible else None
            if self.cursor:  # without one, another transaction could only start again
                self.request.windows_left -= 1
            if self.request.windows_left < 0:
                raise UnfinishedSearchError
            span = min(span * 8, WIDEST_SPAN)
        return None

    def at_random(self) -> ItemState | None:
        """Among items in their order, a gold check would stand out by its key."""
        if not (earliest := self.in_order()):
            return None
        end = value(self.lane.last, last=LAST_ID, **self.params)
        for _ in range(RANDOM_TRIES):
            end = dice.randint(earliest.id, end)
            if first := self.first_after(end - 1):
                item, _ = self.look(first, first + FIRST_SPAN)
                if item and item.visible:
                    return item
        return earliest

    def first_after(self, position: int) -> int | None:
        return value(self.lane.first, after=position, **self.params)

    def look(self, first: int, last: int) -> tuple[ItemState | None, int]:
        """The first item to stop at, and the position up to which there is nothing."""
        request, for_gold = self.request, self.lane is sql.GOLD
        found = query(self.lane.window, first=first, last=last, **self.params)
        for position, item_id, filled in found:
            if not for_gold and filled + request.leased[item_id] >= self.cap:
                continue
            if not (item := untaken(request, item_id)):
                continue
            fits = is_check(item) if for_gold else is_work(request, item)
            # An import that is still being written has the last ids, and cursors wait there.
            if fits if item.visible else not item.undone:
                return item, position - 1
        if len(found) == sql.WINDOW_ROWS:
            return None, found[-1][0]
        return None, value(self.lane.last, last=last, **self.params)


def untaken(request: QueueRequest, item_id: int) -> ItemState | None:
    return None if any(item_id == offer.id for offer in request.offers) else request.item(item_id)


def is_work(request: QueueRequest, item: ItemState) -> bool:
    return item.unseen and request.has_room(item)


def is_check(item: ItemState) -> bool:
    return item.unseen and bool(item.gold) and not item.own


def gold_item(request: QueueRequest) -> ItemState | None:
    return Search(request, sql.GOLD, "gold_cursor").at_random()


def requeued_item(request: QueueRequest) -> ItemState | None:
    return Search(request, sql.REQUEUED, "requeued_cursor").in_order()


def items(request: QueueRequest) -> Search:
    return Search(request, sql.ITEMS, "item_cursor")


def unvoted_items(request: QueueRequest) -> Search:
    return Search(request, sql.ITEMS, None, cap=1)


def most_helpful(request: QueueRequest, spare: int, *, unvoted: bool = False) -> ItemState | None:
    ranked = candidates(request.project, request.seat.annotator_id, request.leased, spare, unvoted)
    found = (untaken(request, item_id) for item_id in islice(ranked, ADAPTIVE_TRIES))
    return next((item for item in found if item and is_work(request, item)), None)


def more_open_than(request: QueueRequest, count: int) -> bool:
    return bool(value(sql.MORE_OPEN_THAN, cap=request.cap, count=count, **request.ids))


def all_gold(request: QueueRequest) -> bool:
    others = {"cap": Item.GOLD, "count": 0, **request.ids}
    return request.has_gold and not value(sql.MORE_OPEN_THAN, **others)
