"""One annotator's request, alone with the project's queue in one transaction."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from annotations.database import execute, query, value
from annotations.models import Item, Project, Seat
from annotations.queue import leases, sql
from annotations.votes import questionnaire
from annotations.votes.lock import lock
from annotations.votes.questionnaire import Asked


class ItemState(NamedTuple):
    """An item as it stands in this request, for this annotator. The dicts are by question id."""

    id: int
    key: str
    content: str
    visible: bool
    undone: bool | None  # whether the import that brought it was undone
    skipped: bool
    gold: dict[int, int]
    own: dict[int, int]
    unanswered: dict[int, int]  # the required questions that they lack, with their filled slots

    @classmethod
    def of(cls, rows: Sequence[Any]) -> "ItemState | None":
        if not rows:
            return None
        item = cls._make([*rows[0][:6], {}, {}, {}])
        for *_, question, optional, gold, filled, own in rows:
            if gold:
                item.gold[question] = gold
            if own:
                item.own[question] = own
            elif not optional:
                item.unanswered[question] = filled
        return item

    @property
    def unseen(self) -> bool:
        return bool(self.visible and self.unanswered and not self.skipped)

    @property
    def filled(self) -> int:
        """The slots of the emptiest question that this annotator could help with."""
        return min(self.unanswered.values(), default=Item.GOLD)


@dataclass
class QueueRequest:
    project: Project
    seat: Seat
    stored_seat: list[Any]
    excluded: bool
    members: int
    has_gold: bool
    questions_version: str
    now: float = field(default_factory=time.time)
    leased: Counter[int] = field(default_factory=Counter)  # to others, and among `offers`
    lessees: int = 0  # other people
    offers: list[ItemState] = field(default_factory=list)
    windows_left: int = 12  # of searching; a longer search goes on in another transaction

    @property
    def questions(self) -> Mapping[int, Asked]:
        return questionnaire.of_version(self.project.pk, self.questions_version)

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

    def item(self, item_id: int) -> ItemState | None:
        return ItemState.of(query(sql.ITEM_BY_ID, item=item_id, **self.ids))

    def has_room(self, item: ItemState) -> bool:
        return item.filled + self.leased[item.id] < self.cap

    def votes_left(self) -> int | None:
        """Of the budget, if there is one."""
        budget = self.project.budget
        return None if budget is None else max(0, budget - spent(self.project, self.seat))

    def save(self) -> None:
        """A request that changes nothing writes nothing, and so does not wait for the disk."""
        columns = {name: getattr(self.seat, name) for name in sql.SEAT_COLUMNS}
        if list(columns.values()) != self.stored_seat:
            execute(sql.SAVE_SEAT, **columns)


def begin(project: Project, user_id: int) -> QueueRequest | None:
    """Call within `writing()`. None if the user has no seat yet."""
    lock(project.pk)
    if not (found := query(sql.SEAT, project=project.pk, user=user_id)):
        return None
    *columns, excluded, members, first_gold, version = found[0]
    seat = Seat.from_db(None, sql.SEAT_COLUMNS, columns)
    request = QueueRequest(project, seat, columns, excluded, members, bool(first_gold), version)
    if request.cap > seat.cursor_cap:
        seat.item_cursor = 0
    seat.cursor_cap = request.cap
    for seat_id, leased_until, *items in query(sql.LEASES, project=project.pk):
        if leased_until <= request.now:
            leases.expire(Seat.objects.get(pk=seat_id))
            seat.leased_until = None if seat_id == seat.pk else seat.leased_until
        elif seat_id != seat.pk:
            request.leased.update(filter(None, items))
            request.lessees += 1
    return request


def spent(project: Project, seat: Seat | None = None) -> int:
    """Items answered through the queue, gold checks too. `seat` is one that is not saved yet."""
    own_id, own = (seat.pk, seat.labelled) if seat else (0, 0)
    return own + value(sql.OTHERS_LABELLED, project=project.pk, seat=own_id)
