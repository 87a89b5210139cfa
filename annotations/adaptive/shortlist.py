"""The open items of highest rank that an annotator has not seen."""

import time
from collections.abc import Sequence

from annotations.queue import sql

TOP = 2**31 - 1
SLOW_SECONDS = 0.0005
PATIENCE = 100  # a slow search is repeated only after so many times its length
# Worded for PostgreSQL's planner. With NOT EXISTS it may read every vote, and with IS NULL it
# expects so few rows that it sorts them all.
UNSEEN_BY_RANK = """
    SELECT o.id, o.paid, o.rank FROM annotations_openitem o
    WHERE o.project_id = %(project)s AND o.rank <= %(start)s AND COALESCE(
        (SELECT 1 FROM annotations_vote
            WHERE item_id = o.id AND annotator_id = %(annotator)s LIMIT 1),
        (SELECT 1 FROM annotations_skip WHERE item_id = o.id AND annotator_id = %(annotator)s),
        (SELECT 1 FROM annotations_decision WHERE item_id = o.id), 0) < 1
    ORDER BY o.rank DESC LIMIT %(count)s"""

# In a small team, items that someone has seen pile up at the top while they wait for others.
# For each such annotator: the rank below the pile, and until when searches may start there.
_shortcuts: dict[int, tuple[int, float]] = {}


def shortlist(project_id: int, annotator_id: int, count: int) -> Sequence[tuple[int, int, int]]:
    """Each item's id, how many people have voted on it, and its rank."""
    ids = {"project": project_id, "annotator": annotator_id, "count": count}
    began = time.monotonic()
    start, until = _shortcuts.get(annotator_id, (TOP, 0))
    found = sql.rows(UNSEEN_BY_RANK, start=start, **ids) if began < until else ()
    if len(found) < count:
        found = sql.rows(UNSEEN_BY_RANK, start=TOP, **ids)
        if found and (took := time.monotonic() - began) > SLOW_SECONDS:
            _shortcuts[annotator_id] = (found[0][2], began + PATIENCE * took)
    return found
