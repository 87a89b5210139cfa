"""The plain SQL of the queue, which every vote runs."""

from typing import NamedTuple

from django.db import connection

from annotations.models import Seat
from annotations.votes import rules

# Conditions and columns about the item `i`.

SKIPPED = f"""EXISTS (
    SELECT 1 FROM annotations_skip WHERE annotator_id = %(annotator)s AND item_id = i.id
    {rules.SEEK})"""
UNSEEN = f"{rules.LACKS_OWN_ANSWER} AND NOT {SKIPPED}"

# A row for each question.
ITEM = f"""
    SELECT i.id, i.key, i.content, {rules.visible("i")},
        (SELECT undone FROM annotations_import WHERE job_ptr_id = i.source_id), {SKIPPED},
        q.id, q.optional, {rules.GOLD_LABEL}, {rules.filled()}, {rules.OWN_LABEL}
    FROM annotations_item i JOIN annotations_question q ON {rules.ASKED}"""
ITEM_BY_ID = f"{ITEM} WHERE i.id = %(item)s"
ITEM_BY_KEY = f"{ITEM} WHERE i.project_id = %(project)s AND i.key = %(key)s"

# Seats.

SEAT_COLUMNS = [field.attname for field in Seat._meta.concrete_fields]
SEAT = f"""
    SELECT {", ".join(f"s.{name}" for name in SEAT_COLUMNS)}, a.excluded,
        (SELECT COUNT(*) FROM annotations_member WHERE project_id = %(project)s),
        (SELECT MIN(id) FROM annotations_item WHERE project_id = %(project)s AND has_gold),
        (SELECT questions_version FROM annotations_project WHERE id = %(project)s)
    FROM annotations_annotator a JOIN annotations_seat s ON s.annotator_id = a.id
    WHERE a.project_id = %(project)s AND a.user_id = %(user)s"""
SAVE_SEAT = f"""
    UPDATE annotations_seat SET {", ".join(f"{name} = %({name})s" for name in SEAT_COLUMNS[3:])}
    WHERE id = %(id)s"""
LEASES = """
    SELECT id, leased_until, current_id, upcoming_id FROM annotations_seat
    WHERE project_id = %(project)s AND leased_until > 0"""
OTHERS_LABELLED = """
    SELECT COALESCE(SUM(labelled), 0) FROM annotations_seat
    WHERE project_id = %(project)s AND id != %(seat)s"""

# Requeued items.

DEQUEUE = "DELETE FROM annotations_requeueditem WHERE item_id = %(item)s"
DEQUEUE_IF_FULL = f"""
    {DEQUEUE} AND (SELECT filled FROM annotations_item WHERE id = %(item)s) >= %(cap)s"""
REQUEUE = """
    INSERT INTO annotations_requeueditem (project_id, item_id) VALUES (%(project)s, %(item)s)"""

# Searching.

MORE_OPEN_THAN = """
    SELECT 1 FROM annotations_item WHERE project_id = %(project)s AND filled < %(cap)s
    ORDER BY filled LIMIT 1 OFFSET %(count)s"""
COULD_TAKE = f"""
    SELECT 1 FROM annotations_item i
    WHERE i.project_id = %(project)s AND i.filled < %(cap)s AND {UNSEEN} LIMIT 1"""


class Lane(NamedTuple):
    """Items in an order that a cursor can follow."""

    first: str  # the first position after `after`
    window: str  # (position, item id, filled) from `first` to `last`, for `annotator`
    last: str  # the last position up to `last`


WINDOW_ROWS = 8
TAKEABLE = f"i.filled + 0 < %(cap)s AND {UNSEEN}"  # `+ 0`: not by that index
# Each database seeks in the index item_slots only for its own form of this.
AT_LEVEL = "filled = n" if connection.vendor == "sqlite" else "filled BETWEEN n AND n"


def items_where(condition: str) -> str:
    return f"""
        SELECT i.id, i.id, i.filled FROM annotations_item i
        WHERE i.project_id = %(project)s AND i.id BETWEEN %(first)s AND %(last)s AND {condition}
        ORDER BY i.id LIMIT {WINDOW_ROWS}"""


LAST_ITEM = "SELECT MAX(id) FROM annotations_item WHERE project_id = %(project)s AND id <= %(last)s"
ITEMS = Lane(
    # One seek for each number of filled slots, however many full items lie between.
    first=f"""
        WITH RECURSIVE level(n) AS (
            SELECT 0 UNION ALL SELECT n + 1 FROM level WHERE n + 1 < %(cap)s)
        SELECT MIN((
            SELECT id FROM annotations_item
            WHERE project_id = %(project)s AND {AT_LEVEL} AND id > %(after)s
            ORDER BY filled, id LIMIT 1))
        FROM level""",
    window=items_where(TAKEABLE),
    last=LAST_ITEM,
)
GOLD = Lane(
    first="""
        SELECT MIN(id) FROM annotations_item
        WHERE project_id = %(project)s AND has_gold AND id > %(after)s""",
    window=items_where(f"i.has_gold AND {UNSEEN}"),
    last=LAST_ITEM,
)
REQUEUED = Lane(
    first="""
        SELECT MIN(id) FROM annotations_requeueditem
        WHERE project_id = %(project)s AND id > %(after)s""",
    window=f"""
        SELECT r.id, i.id, i.filled
        FROM annotations_requeueditem r JOIN annotations_item i ON i.id = r.item_id
        WHERE r.project_id = %(project)s AND r.id BETWEEN %(first)s AND %(last)s AND {TAKEABLE}
        ORDER BY r.id LIMIT {WINDOW_ROWS}""",
    last="""
        SELECT MAX(id) FROM annotations_requeueditem
        WHERE project_id = %(project)s AND id <= %(last)s""",
)
