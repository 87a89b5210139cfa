"""What an annotator can do. Each action is one turn, and ends with their next item."""

import time
from collections.abc import Callable
from typing import Any

from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from aggregator.errors import InputError
from aggregator.formats.labels import class_key
from annotations.adaptive import serving
from annotations.database import writing
from annotations.models import Flag, LabelClass, Lapse, Project, Seat, Skip, Vote
from annotations.people.annotators import annotator_for
from annotations.queue import checks, finding, offers, sql, together, turns
from annotations.queue.turns import Facts, Turn

Reply = dict[str, Any]
Action = Callable[..., Reply | None]
SECONDS_TO_RETURN = 30


def act(project: Project, user: User, action: Action, **given: Any) -> Reply:
    """Take a turn with one of the functions below."""
    reply = together.commit(project.pk, lambda: take_turn(project, user, action, given))
    while reply["next"] is None:
        reply |= together.commit(project.pk, lambda: take_turn(project, user, ask, {}))
    return reply


def take_turn(project: Project, user: User, action: Action, given: dict[str, Any]) -> Reply:
    turn = seated(project, user)
    reply = action(turn, **given) or {}
    reply["next"] = offers.offer(turn)
    turn.save()
    return reply


def seated(project: Project, user: User) -> Turn:
    while not (turn := turns.begin(project, user.pk)):
        Seat.objects.create(project=project, annotator=annotator_for(project, user))
    return turn


def ask(turn: Turn, **sent: Any) -> None:
    """Only get the next item, or renew the hold on it."""
    is_late(turn, **sent)


def leave(project: Project, user: User, sender: str = "", **_: Any) -> None:
    """Let the holds run out soon, unless another sender, such as a reloaded page, has them now."""
    soon = time.time() + SECONDS_TO_RETURN
    seat = Seat.objects.filter(project=project, annotator__user=user, held_until__gt=soon)
    with writing():
        sql.lock(project.pk)
        (seat.filter(sender=sender) if sender else seat).update(held_until=soon)


def vote(turn: Turn, *, item: str, label: str, seconds: float | None = None, **sent: Any) -> Reply:
    facts, label_id = find_item(turn, item), find_class(turn, label)
    late = is_late(turn, **sent)
    if facts.own_label is not None and checks.answered_in_round(turn, facts):
        return {"feedback": checks.feedback(facts, facts.own_label)}  # the first answer stands
    in_round = turn.in_round and facts.gold is not None and not late
    if not late and label_id != facts.own_label:
        record(turn, facts, label_id, seconds)
    return {"feedback": checks.feedback(facts, label_id) if in_round else None}


def record(turn: Turn, item: Facts, label_id: int, seconds: float | None) -> None:
    seat, is_new = turn.seat, item.own_label is None
    if not is_new:
        refuse_if_stopped(turn)
    elif was_offered(turn, item):
        refuse_over_budget(turn, item)
    else:
        refuse_unless_open(turn, item)
    if seconds is None and item.id == seat.current_id:
        seconds = round(max(0, turn.now - seat.current_since), 3)
    check = Vote.Check.ROUND if turn.in_round else Vote.Check.HIDDEN
    sql.execute(
        sql.ADD_VOTE,
        item=item.id,
        label=label_id,
        seconds=seconds,
        now=connection.ops.adapt_datetimefield_value(timezone.now()),
        check=None if item.gold is None else check.value,
        **turn.ids,
    )
    count(turn, item, label_id)
    let_go(turn, item)
    if item.skipped:
        own(turn, Skip).filter(item=item.id).delete()
    if is_new:
        seat.labelled += 1
        checks.after_vote(turn)


def count(turn: Turn, item: Facts, label_id: int | None) -> None:
    """Bring the item's slots up to date with this annotator's new answer, or lack of one."""
    if turn.excluded:
        turns.reopen(turn.project.pk, item.id)
        return
    if item.gold is None:
        filled = item.votes + (label_id is not None) - (item.own_label is not None)
        sql.execute(sql.SET_FILLED, item=item.id, filled=filled)
        if filled >= turn.cap:
            sql.execute(sql.CLOSE, item=item.id)
    if turn.project.adaptive:
        who, gold = turn.seat.annotator_id, item.gold is not None
        serving.vote_changed(turn.project, who, item.id, item.own_label, label_id, gold=gold)


def skip(turn: Turn, *, item: str, **sent: Any) -> None:
    facts = find_item(turn, item)
    if is_late(turn, **sent) or not facts.unseen:
        return
    if turn.in_round:
        raise InputError("Items of the qualifying round cannot be skipped.")
    refuse_unless_offered(turn, facts)
    Skip.objects.create(annotator_id=turn.seat.annotator_id, item_id=facts.id)
    let_go(turn, facts)
    turns.reopen(turn.project.pk, facts.id)


def undo(turn: Turn, *, item: str, **sent: Any) -> None:
    """Take back a vote or a skip. The item becomes the current one again."""
    facts = find_item(turn, item)
    if is_late(turn, **sent) or facts.unseen:
        return
    refuse_if_stopped(turn)
    if checks.answered_in_round(turn, facts):
        raise InputError("Answers in the qualifying round are final.")
    if own(turn, Vote).filter(item=facts.id, source=None).delete()[0]:
        left = find_item(turn, item).own_label  # an imported vote that theirs had superseded
        count(turn, facts, left)
        turn.seat.labelled = max(0, turn.seat.labelled - (left is None))
        turn.project.mark_changed()
    own(turn, Skip).filter(item=facts.id).delete()
    held = [facts.id, *(other for other in turns.held_by(turn.seat) if other != facts.id)]
    for pushed_out in held[2:]:
        turns.release(turn.seat, pushed_out)
    turns.hold(turn.seat, held, turn.now)


def flag(turn: Turn, *, item: str, comment: str = "", **sent: Any) -> None:
    """Ask a reviewer to look at the item. A second flag replaces the comment."""
    facts = find_item(turn, item)
    if is_late(turn, **sent):
        return
    if facts.unseen:
        refuse_unless_offered(turn, facts)
    Flag.objects.update_or_create(
        project=turn.project,
        item_id=facts.id,
        annotator_id=turn.seat.annotator_id,
        defaults={"comment": comment},
    )


def revisit_skips(turn: Turn) -> None:
    own(turn, Skip).delete()
    turn.seat.item_cursor = turn.seat.gold_cursor = 0
    turn.seat.goal = None


def is_late(turn: Turn, sender: str = "", sequence: int = 0) -> bool:
    """Whether this request, or one that its sender made after it, has been here already."""
    seat = turn.seat
    if not (sender and sequence):
        return False
    if sender == seat.sender and sequence <= seat.sequence:
        return True
    seat.sender, seat.sequence = sender, sequence
    return False


def find_item(turn: Turn, key: str) -> Facts:
    found = sql.rows(sql.FACTS_BY_KEY, key=key, **turn.ids)
    if not (found and (item := Facts(*found[0])).visible):
        raise InputError(f"The project has no item {key!r}.")
    return item


def find_class(turn: Turn, name: str) -> int:
    if exact := sql.value(sql.CLASS_NAMED, name=name, **turn.ids):
        return exact
    for label_class in LabelClass.objects.filter(project=turn.project):
        if class_key(label_class.name) == class_key(name):
            return label_class.pk
    raise InputError(f"{name!r} is not one of the project's classes.")


def own(turn: Turn, table: Any) -> Any:
    return table.objects.filter(annotator=turn.seat.annotator_id)


def let_go(turn: Turn, item: Facts) -> None:
    rest = [held for held in turns.held_by(turn.seat) if held != item.id]
    turns.hold(turn.seat, rest, turn.now)


def was_offered(turn: Turn, item: Facts) -> bool:
    return item.id in turns.held_by(turn.seat) or own(turn, Lapse).filter(item=item.id).exists()


def refuse_unless_offered(turn: Turn, item: Facts) -> None:
    if not was_offered(turn, item):
        raise InputError(f"The item {item.key!r} was not offered to you.")


def refuse_if_stopped(turn: Turn) -> None:
    if turn.stopped:
        raise InputError("Your labelling in this project is paused. Ask one of its admins.")


def refuse_over_budget(turn: Turn, item: Facts) -> None:
    """A late vote is kept, but not with money that is spent or promised to others."""
    is_held = turn.seat.held_until and item.id in turns.held_by(turn.seat)
    left = offers.votes_left(turn)
    if left is not None and left <= (0 if is_held else turn.held.total()):
        raise InputError("The project's budget is spent.")


def refuse_unless_open(turn: Turn, item: Facts) -> None:
    """A script may vote on any item with a free slot. Here a gold item has slots like any other."""
    refuse_if_stopped(turn)
    if turn.in_round:
        raise InputError("Finish the qualifying round first: ask for the next item.")
    left = offers.votes_left(turn)
    is_open = turn.has_room(item) and (left is None or left > turn.held.total())
    if item.gold is not None:
        is_open = is_open and (finding.more_open_than(turn, 0) or finding.all_gold(turn))
    elif turn.project.adaptive:
        is_open = is_open and serving.wants(turn.project, item.id)
    if not is_open:
        raise InputError(f"The item {item.key!r} has no free slot. Ask for the next item.")
