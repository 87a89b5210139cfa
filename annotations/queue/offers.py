"""Decide which items an annotator has a lease on at the end of a request, and tell them."""

from collections.abc import Mapping
from typing import Any

from annotations.content import describe, shown_fields
from annotations.models import Item, Job, Project
from annotations.models.jobs import UNFINISHED
from annotations.queue import budget, checks, leases, search
from annotations.queue.adaptive import serving
from annotations.queue.requests import ItemState, QueueRequest
from annotations.votes.questionnaire import Asked, fingerprint
from annotations.votes.reading import visible

MOST_SPARE = 20  # items kept free for members who are not at work
RENEWAL_SECONDS = 5  # a lease that is this fresh is not worth a write


def offer(request: QueueRequest) -> dict[str, Any] | None:
    """The reply to `next/`, or None if the search needs another transaction."""
    left = request.votes_left()
    most = 0 if request.stopped else 1 if request.in_round else 2
    if left is not None:
        most = min(most, left - request.leased.total())
    keep_leases(request, most)
    try:
        while len(request.offers) < most and (item := choose(request)):
            take(request, item)
    except search.UnfinishedSearchError:
        if not request.offers:
            return None
    finally:
        renew_leases(request)
    items = [
        shown(request.project, each.key, each.content) | answers(request.questions, each.own)
        for each in request.offers
    ]
    current, upcoming, *_ = *items, None, None
    state, reason = ("item", None) if current else why_idle(request, left)
    return {
        "state": state,
        "reason": reason,
        "item": current,
        "upcoming": upcoming,
        "labelled": request.seat.labelled,
        "round": checks.round_progress(request) if current and request.in_round else None,
        "questions_version": fingerprint(request.project.pk, request.questions_version),
    }


def keep_leases(request: QueueRequest, most: int) -> None:
    """An import, a decision or a new setting may have filled an item since it was offered."""
    for item_id in leases.leased_to(request.seat):
        item = request.item(item_id)
        if item and is_still_wanted(request, item) and len(request.offers) < most:
            take(request, item)
        else:
            leases.revoke(request.seat, item_id)


def is_still_wanted(request: QueueRequest, item: ItemState) -> bool:
    return search.is_check(item) or (search.is_work(request, item) and not request.in_round)


def renew_leases(request: QueueRequest) -> None:
    seat, until = request.seat, request.now + 60 * request.project.hold_minutes
    leases.lease(seat, [item.id for item in request.offers], request.now)
    if not request.offers:
        seat.leased_until = None
    elif abs(until - (seat.leased_until or 0)) > RENEWAL_SECONDS:
        seat.leased_until = until


def take(request: QueueRequest, item: ItemState) -> None:
    request.offers.append(item)
    request.leased[item.id] += 1


def choose(request: QueueRequest) -> ItemState | None:
    """A gold check only ever stands in for work, so having an item says nothing of its kind."""
    rate = request.project.gold_rate if request.has_gold else 0
    work, starts_it = find_work(request, shuffled=rate > 0)
    if not work:
        is_test = (rate > 0 or request.in_round) and search.all_gold(request)
        return search.gold_item(request) if is_test else None
    if (request.in_round or search.dice.random() < rate) and (gold := search.gold_item(request)):
        return gold
    if request.in_round:  # the gold items ran out
        checks.end_round(request)
        if request.stopped:
            return None
    if starts_it and work.filled + request.leased[work.id] + 1 < request.cap:
        leases.requeue(request.project.pk, work.id)  # others follow, so that items get finished
    return work


def find_work(request: QueueRequest, shuffled: bool) -> tuple[ItemState | None, bool]:
    """An item that needs a vote, and whether it was picked at random."""
    # Nobody should have to wait for an item that someone else has only preloaded.
    spare = max(1, request.lessees, min(request.members - 1, MOST_SPARE)) if request.offers else 0
    if budget.is_tight(request) and (first := unvoted_item(request, shuffled)):
        return first, False
    if request.project.adaptive:
        return search.most_helpful(request, spare), False
    taken = len(request.offers) + 2 * request.lessees
    if spare and not search.more_open_than(request, spare + taken):
        return None, False
    if item := search.requeued_item(request):
        return item, False
    items = search.items(request)
    return items.at_random() if shuffled else items.in_order(), shuffled


def unvoted_item(request: QueueRequest, shuffled: bool) -> ItemState | None:
    if request.project.adaptive:
        return search.most_helpful(request, 0, unvoted=True)
    items = search.unvoted_items(request)
    return items.at_random() if shuffled else items.in_order()


def why_idle(request: QueueRequest, left: int | None) -> tuple[str, str | None]:
    """The state of someone who has no item, and its reason."""
    project = request.project
    if request.stopped:
        return "paused", "excluded" if request.excluded else "gold_score"
    if left == 0:
        return "finished", "budget"
    if (left is not None and left <= request.leased.total()) or may_get_work(request):
        return "wait", None
    if serving.any_open(project) if project.adaptive else search.more_open_than(request, 0):
        return "finished", "others"
    return "finished", "complete" if visible(Item, project).exists() else "no_items"


def may_get_work(request: QueueRequest) -> bool:
    project = request.project
    for item in map(request.item, request.leased):
        if item and item.unseen and item.filled < request.cap:
            return True
    if Job.objects.filter(project=project, exclusive=True, state__in=UNFINISHED).exists():
        return True  # an import or a recount
    return project.adaptive and serving.expects_more(project, request.seat.annotator_id)


def shown(project: Project, key: str, content: str) -> dict[str, Any]:
    texts = shown_fields(project, content)
    fields = [describe(project.pk, name, text) for name, text in texts.items()]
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


def answers(questions: Mapping[int, Asked], own: Mapping[int, int]) -> dict[str, Any]:
    """Someone's own answers on an item, by name and by id."""
    asked = [q for q in questions.values() if own.get(q.id) in q.classes]
    return {
        "answers": {q.key: q.classes[own[q.id]] for q in asked},
        "answer_ids": {str(q.id): own[q.id] for q in asked},
    }
