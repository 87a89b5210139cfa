"""An annotator has a lease on up to two items: the current one, and the one that is preloaded."""

from annotations.database import execute
from annotations.models import ExpiredLease, Seat
from annotations.queue import sql


def leased_to(seat: Seat) -> list[int]:
    return [item_id for item_id in (seat.current_id, seat.upcoming_id) if item_id]


def lease(seat: Seat, item_ids: list[int], now: float) -> None:
    current, upcoming, *_ = *item_ids, None, None
    if current != seat.current_id:
        seat.current_since = now
    seat.current_id, seat.upcoming_id = current, upcoming


def expire(seat: Seat) -> None:
    """Others may now take its items. If nobody does, its annotator gets the same ones back."""
    for item_id in leased_to(seat):
        requeue(seat.project_id, item_id)
    Seat.objects.filter(pk=seat.pk).update(leased_until=None)


def revoke(seat: Seat, item_id: int) -> None:
    """End a lease that the annotator did not give up."""
    expired = ExpiredLease(annotator_id=seat.annotator_id, item_id=item_id)
    ExpiredLease.objects.bulk_create([expired], ignore_conflicts=True)
    requeue(seat.project_id, item_id)


def requeue(project_id: int, item_id: int) -> None:
    """Put the item last among the requeued ones, which is ahead of every cursor."""
    execute(sql.DEQUEUE, item=item_id)
    execute(sql.REQUEUE, project=project_id, item=item_id)
