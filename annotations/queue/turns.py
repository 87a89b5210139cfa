"""A turn: one annotator's request, alone with the project's queue in one transaction."""

import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from annotations.models import Item, Lapse, Project, Seat
from annotations.queue import sql


class Facts(NamedTuple):
    """An item as it stands in this turn, for this annotator."""

    id: int
    key: str
    content: str
    visible: bool
    undone: bool | None  # whether the import that brought it was undone
    gold: int | None
    votes: int  # those that fill its slots
    own_label: int | None
    skipped: bool

    @property
    def unseen(self) -> bool:
        return bool(self.visible and self.own_label is None and not self.skipped)


@dataclass
class Turn:
    project: Project
    seat: Seat
    stored_seat: list[Any]
    excluded: bool
    members: int
    has_gold: bool
    now: float = field(default_factory=time.time)
    held: Counter[int] = field(default_factory=Counter)  # by others, and among `offers`
    holders: int = 0  # other people
    offers: list[Facts] = field(default_factory=list)
    windows_left: int = 12  # of searching; a longer search goes on in another turn

    @property
    def cap(self) -> int:
        return self.project.max_votes if self.project.adaptive else self.project.votes_per_item

    @property
    def in_round(self) -> bool:
        return self.has_gold and self.project.qualifying_items > 0 and not self.seat.qualified

    @property
    def stopped(self) -> bool:
        return self.excluded or self.seat.paused

    @property
    def ids(self) -> dict[str, Any]:
        return {"project": self.project.pk, "annotator": self.seat.annotator_id}

    def item(self, item_id: int) -> Facts | None:
        found = sql.rows(sql.FACTS_BY_ID, item=item_id, **self.ids)
        return Facts(*found[0]) if found else None

    def has_room(self, item: Facts) -> bool:
        return item.votes + self.held[item.id] < self.cap

    def save(self) -> None:
        """A turn that changes nothing writes nothing, and so does not wait for the disk."""
        columns = {name: getattr(self.seat, name) for name in sql.SEAT_COLUMNS}
        if list(columns.values()) != self.stored_seat:
            sql.execute(sql.SAVE_SEAT, **columns)


def begin(project: Project, user_id: int) -> Turn | None:
    """Call within `writing()`. None if the user has no seat yet."""
    sql.lock(project.pk)
    if not (found := sql.rows(sql.SEAT, project=project.pk, user=user_id)):
        return None
    *columns, excluded, members, most_filled = found[0]
    seat = Seat.from_db(None, sql.SEAT_COLUMNS, columns)
    turn = Turn(project, seat, columns, bool(excluded), members, most_filled == Item.NO_SLOTS)
    if turn.cap > seat.cursor_cap:
        seat.item_cursor = 0
    seat.cursor_cap = turn.cap
    for seat_id, held_until, *items in sql.rows(sql.HOLDS, project=project.pk):
        if held_until <= turn.now:
            expire(Seat.objects.get(pk=seat_id))
            seat.held_until = None if seat_id == seat.pk else seat.held_until
        elif seat_id != seat.pk:
            turn.held.update(filter(None, items))
            turn.holders += 1
    return turn


def held_by(seat: Seat) -> list[int]:
    return [item_id for item_id in (seat.current_id, seat.upcoming_id) if item_id]


def hold(seat: Seat, item_ids: list[int], now: float) -> None:
    current, upcoming, *_ = *item_ids, None, None
    if current != seat.current_id:
        seat.current_since = now
    seat.current_id, seat.upcoming_id = current, upcoming


def expire(seat: Seat) -> None:
    """Others may now take its items. If nobody does, its annotator gets the same ones back."""
    for item_id in held_by(seat):
        reopen(seat.project_id, item_id)
    Seat.objects.filter(pk=seat.pk).update(held_until=None)


def release(seat: Seat, item_id: int) -> None:
    """Take back a hold that the annotator did not give up."""
    lapse = Lapse(annotator_id=seat.annotator_id, item_id=item_id)
    Lapse.objects.bulk_create([lapse], ignore_conflicts=True)
    reopen(seat.project_id, item_id)


def reopen(project_id: int, item_id: int) -> None:
    """Put the item last among the openings, which is ahead of every cursor."""
    sql.execute(sql.CLOSE, item=item_id)
    sql.execute(sql.OPEN, project=project_id, item=item_id)
