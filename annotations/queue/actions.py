"""What an annotator can do. Each action is one `QueueRequest`, and ends with their next item."""

import time
from collections.abc import Callable, Collection, Mapping
from typing import Any

from django.contrib.auth.models import User

from aggregator.errors import InputError
from annotations.database import execute, query
from annotations.models import ExpiredLease, Flag, Project, Seat, Skip
from annotations.queue import answers as given_answers
from annotations.queue import checks, group_commit, leases, offers, requests, search, sql
from annotations.queue.adaptive import serving
from annotations.queue.requests import ItemState, QueueRequest
from annotations.votes import casting
from annotations.votes.annotators import annotator_for
from annotations.votes.lock import locked

Reply = dict[str, Any]
Action = Callable[..., Reply | None]
SECONDS_TO_RETURN = 30
MOST_FLAGS = 20  # of one person on one item


def act(project: Project, user: User, action: Action, **given: Any) -> Reply:
    """Make a request with one of the functions below."""
    reply = group_commit.commit(project.pk, lambda: handle(project, user, action, given))
    while reply["next"] is None:
        reply |= group_commit.commit(project.pk, lambda: handle(project, user, ask, {}))
    return reply


def handle(project: Project, user: User, action: Action, given: dict[str, Any]) -> Reply:
    while not (request := requests.begin(project, user.pk)):
        Seat.objects.create(project=project, annotator=annotator_for(project, user))
    reply = action(request, **given) or {}
    reply["next"] = offers.offer(request)
    request.save()
    return reply


def ask(request: QueueRequest, **sent: Any) -> None:
    """Only get the next item, or renew the lease on it."""
    is_late(request, **sent)


def leave(project: Project, user: User, sender: str = "", **_: Any) -> None:
    """Let the leases run out soon, unless another sender, such as a reloaded page, has them now."""
    soon = time.time() + SECONDS_TO_RETURN
    seat = Seat.objects.filter(project=project, annotator__user=user, leased_until__gt=soon)
    with locked(project.pk):
        (seat.filter(sender=sender) if sender else seat).update(leased_until=soon)


def vote(
    request: QueueRequest,
    *,
    item: str,
    label: str | None = None,
    answers: Mapping[str, object] | None = None,
    answer_ids: Mapping[int, int | None] | None = None,
    replaces: Mapping[int, int] | None = None,
    seconds: float | None = None,
    **sent: Any,
) -> Reply:
    """`replaces` is what the sender believes their answers to be, if it says."""
    state, questions = find_item(request, item), request.questions
    if label is not None:
        given = given_answers.from_label(questions, label)
    elif answers is not None:
        given = given_answers.from_names(questions, answers, state.own)
    else:
        given = given_answers.from_ids(questions, answer_ids or {})
    late = is_late(request, **sent)
    final = casting.answered_in_round(request.seat.annotator_id, state.id) if state.own else []
    changed = {q: new for q, new in given.items() if new != state.own.get(q) and q not in final}
    told = {question: state.own[question] for question in final}
    if changed and not late:
        if request.in_round:
            told |= {question: new for question, new in changed.items() if new}
        refuse_unseen_change(request, state, changed, replaces)
        record(request, state, changed, seconds)
    return {"feedback": checks.feedback(request, state, told)}


def record(
    request: QueueRequest, item: ItemState, changed: casting.Answers, seconds: float | None
) -> None:
    seat, completes = request.seat, bool(item.unanswered) and item.unanswered.keys() <= set(changed)
    if item.own:
        refuse_if_stopped(request)
    if item.own or was_offered(request, item):
        if completes or not item.own:
            refuse_over_budget(request, item)
    elif completes:
        refuse_unless_open(request, item)
    else:
        refuse_unless_offered(request, item)
    if seconds is None and item.id == seat.current_id:
        seconds = round(max(0, request.now - seat.current_since), 3)
    write(request, item, changed, seconds=seconds, gold=item.gold, in_round=request.in_round)
    if item.skipped:
        own(request, Skip).filter(item=item.id).delete()
    if completes:
        let_go(request, item)
        seat.labelled += 1
        checks.after_vote(request)


def write(request: QueueRequest, item: ItemState, answers: casting.Answers, **how: Any) -> None:
    project = request.project
    casting.cast(project.pk, request.seat.annotator_id, item.id, answers, **how)
    if request.excluded:  # their answer fills no slot
        leases.requeue(project.pk, item.id)
    elif project.adaptive:
        serving.rank_again(project, item.id)
    else:
        execute(sql.DEQUEUE_IF_FULL, item=item.id, cap=request.cap)


def skip(request: QueueRequest, *, item: str, **sent: Any) -> None:
    state = find_item(request, item)
    if is_late(request, **sent) or not state.unseen:
        return
    if request.in_round:
        raise InputError("Items of the qualifying round cannot be skipped.")
    refuse_unless_offered(request, state)
    Skip.objects.create(annotator_id=request.seat.annotator_id, item_id=state.id)
    let_go(request, state)
    leases.requeue(request.project.pk, state.id)


def undo(
    request: QueueRequest,
    *,
    item: str,
    question_ids: Collection[int] | None = None,
    replaces: Mapping[int, int] | None = None,
    **sent: Any,
) -> None:
    """Take back a vote, or only its answers to some questions, or a skip.

    The item becomes the current one again.
    """
    state, seat = find_item(request, item), request.seat
    if is_late(request, **sent) or not (state.own or state.skipped):
        return
    refuse_if_stopped(request)
    cast = [] if state.skipped else casting.cast_here(seat.annotator_id, state.id)
    taken = [question for question in cast if question_ids is None or question in question_ids]
    if set(taken) & set(casting.answered_in_round(seat.annotator_id, state.id)):
        raise InputError("Answers in the qualifying round are final.")
    if taken:
        refuse_unseen_change(request, state, dict.fromkeys(taken), replaces)
        write(request, state, dict.fromkeys(taken))
    if any(not request.questions[question].optional for question in taken):
        seat.labelled = max(0, seat.labelled - 1)
    own(request, Skip).filter(item=state.id).delete()
    leased = [state.id, *(other for other in leases.leased_to(seat) if other != state.id)]
    for pushed_out in leased[2:]:
        leases.revoke(seat, pushed_out)
    leases.lease(seat, leased, request.now)


def flag(request: QueueRequest, *, item: str, comment: str = "", **sent: Any) -> None:
    """Ask a reviewer to look at the item. Another comment is added to the earlier ones."""
    state = find_item(request, item)
    if is_late(request, **sent):
        return
    if state.unseen and not state.own:
        refuse_unless_offered(request, state)
    raised = {"item_id": state.id, "annotator_id": request.seat.annotator_id, "comment": comment}
    if own(request, Flag).filter(item=state.id).count() >= MOST_FLAGS:
        raise InputError(f"You have flagged this item {MOST_FLAGS} times already.")
    Flag.objects.filter(**raised).delete()  # the same again only raises it anew
    Flag.objects.create(project=request.project, **raised)


def unflag(request: QueueRequest, *, item: str, all: bool = False, **sent: Any) -> None:
    """Take back one's latest flag on the item, or all of them."""
    flags = own(request, Flag).filter(item=find_item(request, item).id).order_by("-id")
    if not is_late(request, **sent):
        for each in flags[: None if all else 1]:
            each.delete()


def revisit_skips(request: QueueRequest) -> None:
    own(request, Skip).delete()
    request.seat.item_cursor = request.seat.gold_cursor = 0
    request.seat.goal = None


def is_late(request: QueueRequest, sender: str = "", sequence: int = 0) -> bool:
    """Whether this request, or one that its sender made after it, has been here already."""
    seat = request.seat
    if not (sender and sequence):
        return False
    if sender == seat.sender and sequence <= seat.sequence:
        return True
    seat.sender, seat.sequence = sender, sequence
    return False


def find_item(request: QueueRequest, key: str) -> ItemState:
    item = ItemState.of(query(sql.ITEM_BY_KEY, key=key, **request.ids))
    if not (item and item.visible):
        raise InputError(f"The project has no item {key!r}.")
    return item


def own(request: QueueRequest, table: Any) -> Any:
    return table.objects.filter(annotator=request.seat.annotator_id)


def let_go(request: QueueRequest, item: ItemState) -> None:
    rest = [other for other in leases.leased_to(request.seat) if other != item.id]
    leases.lease(request.seat, rest, request.now)


def was_offered(request: QueueRequest, item: ItemState) -> bool:
    expired = own(request, ExpiredLease)
    return item.id in leases.leased_to(request.seat) or expired.filter(item=item.id).exists()


def refuse_unless_offered(request: QueueRequest, item: ItemState) -> None:
    if not was_offered(request, item):
        raise InputError(f"The item {item.key!r} was not offered to you.")


def refuse_if_stopped(request: QueueRequest) -> None:
    if request.stopped:
        raise InputError("Your labelling in this project is paused. Ask one of its admins.")


def refuse_unseen_change(
    request: QueueRequest,
    item: ItemState,
    changed: casting.Answers,
    replaces: Mapping[int, int] | None,
) -> None:
    for question, label_id in item.own.items():
        if replaces is not None and question in changed and replaces.get(question) != label_id:
            name = request.questions[question].classes.get(label_id)
            raise InputError(
                f"You had answered “{name}” in another window. To change that, use History."
            )


def refuse_over_budget(request: QueueRequest, item: ItemState) -> None:
    """A late vote is kept, but not with money that is spent or promised to others."""
    is_leased = request.seat.leased_until and item.id in leases.leased_to(request.seat)
    left = request.votes_left()
    if left is not None and left <= (0 if is_leased else request.leased.total()):
        raise InputError("The project's budget is spent.")


def refuse_unless_open(request: QueueRequest, item: ItemState) -> None:
    """A script may vote on any item with a free slot. Here a gold item has slots like any other."""
    refuse_if_stopped(request)
    if request.in_round:
        raise InputError("Finish the qualifying round first: ask for the next item.")
    if item.gold and not request.has_room(item):
        is_open = casting.fewest_people(item.id) + request.leased[item.id] < request.cap
        is_open = is_open and (search.more_open_than(request, 0) or search.all_gold(request))
    else:
        is_open = request.has_room(item) and (
            not request.project.adaptive or serving.wants(item.id)
        )
    if not is_open:
        raise InputError(f"The item {item.key!r} has no free slot. Ask for the next item.")
    refuse_over_budget(request, item)
