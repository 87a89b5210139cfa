"""A budget that is nearly spent goes first to the items that have no vote yet."""

from functools import lru_cache

from annotations.models import Item
from annotations.queue.requests import QueueRequest


def is_tight(request: QueueRequest) -> bool:
    """Whether a second vote on one item could leave another without any.

    Counting the unvoted items at each request would grow with the project, so this takes them all.
    """
    if (left := request.votes_left()) is None:
        return False
    items = item_count(request.project.pk, request.questions_version)
    return left - request.leased.total() <= items


@lru_cache(maxsize=64)
def item_count(project_id: int, version: str) -> int:
    """Items come only with imports, and each of those renews the version."""
    return Item.objects.filter(project=project_id).count()
