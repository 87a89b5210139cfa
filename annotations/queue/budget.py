"""A budget that is nearly spent goes to the items that have no vote yet."""

from annotations.database import value
from annotations.queue.adaptive.ranks import UNVOTED
from annotations.queue.requests import QueueRequest

# Each finds a row if there are more than `count`.
UNVOTED_ITEMS = """
    SELECT 1 FROM annotations_item WHERE project_id = %(project)s AND filled < 1
    ORDER BY filled LIMIT 1 OFFSET %(count)s"""
UNVOTED_OPEN_ITEMS = f"""
    SELECT 1 FROM annotations_openitem i WHERE i.project_id = %(project)s AND {UNVOTED}
    ORDER BY i.rank LIMIT 1 OFFSET %(count)s"""


def is_tight(request: QueueRequest) -> bool:
    """Whether a second vote on one item would now leave another without any."""
    if (left := request.votes_left()) is None:
        return False
    unvoted = UNVOTED_OPEN_ITEMS if request.project.adaptive else UNVOTED_ITEMS
    free = left - request.leased.total()
    return bool(value(unvoted, project=request.project.pk, count=max(0, free - 1)))
