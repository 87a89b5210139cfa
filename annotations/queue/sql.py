"""The plain SQL that every vote runs. Building these queries with the ORM costs ten times more."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import connection

from annotations.models import Item, Seat


def rows(query: str, **params: Any) -> Sequence[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(query, params)
        return cursor.fetchall()


def value(query: str, **params: Any) -> Any:
    found = rows(query, **params)
    return found[0][0] if found else None


def execute(query: str, **params: Any) -> None:
    with connection.cursor() as cursor:
        cursor.execute(query, params)


def lock(project_id: int) -> None:
    """Keep the project's other turns waiting until this transaction ends, as SQLite always does."""
    if connection.vendor != "sqlite":
        execute(
            "SELECT 1 FROM annotations_project WHERE id = %(id)s FOR NO KEY UPDATE", id=project_id
        )


def visible(row: str) -> str:
    return f"""({row}.source_id IS NULL OR
        (SELECT visible FROM annotations_import WHERE job_ptr_id = {row}.source_id))"""


# Conditions and columns about the item `i`.

SKIPPED = """EXISTS (
    SELECT 1 FROM annotations_skip WHERE annotator_id = %(annotator)s AND item_id = i.id)"""
UNSEEN = f"""NOT EXISTS (
    SELECT 1 FROM annotations_vote WHERE item_id = i.id AND annotator_id = %(annotator)s)
    AND NOT {SKIPPED}"""
PEOPLES_VOTES = f"""(
    SELECT COUNT(DISTINCT v.annotator_id) FROM annotations_vote v
    JOIN annotations_annotator a ON a.id = v.annotator_id
    WHERE v.item_id = i.id AND a.kind = 'person' AND NOT a.excluded AND {visible("v")})"""
GOLD_LABEL = f"""(
    SELECT label_id FROM annotations_gold g
    WHERE item_id = i.id AND {visible("g")} ORDER BY id + 0 DESC LIMIT 1)"""
# In both, `+ 0` keeps PostgreSQL from walking the whole table in order of id.
OWN_LABEL = f"""(
    SELECT label_id FROM annotations_vote v
    WHERE item_id = i.id AND annotator_id = %(annotator)s AND {visible("v")}
    ORDER BY id + 0 DESC LIMIT 1)"""

FACTS = f"""
    SELECT i.id, i.key, i.content, {visible("i")},
        (SELECT undone FROM annotations_import WHERE job_ptr_id = i.source_id),
        {GOLD_LABEL}, {PEOPLES_VOTES}, {OWN_LABEL}, {SKIPPED}
    FROM annotations_item i"""
FACTS_BY_ID = f"{FACTS} WHERE i.id = %(item)s"
FACTS_BY_KEY = f"{FACTS} WHERE i.project_id = %(project)s AND i.key = %(key)s"

RECOUNT = f"""
    UPDATE annotations_item AS i
    SET filled = CASE WHEN {GOLD_LABEL} IS NULL THEN {PEOPLES_VOTES} ELSE {Item.NO_SLOTS} END"""

# Seats.

SEAT_COLUMNS = [field.attname for field in Seat._meta.concrete_fields]
SEAT = f"""
    SELECT {", ".join(f"s.{name}" for name in SEAT_COLUMNS)}, a.excluded,
        (SELECT COUNT(*) FROM annotations_member WHERE project_id = %(project)s),
        (SELECT MAX(filled) FROM annotations_item WHERE project_id = %(project)s)
    FROM annotations_annotator a JOIN annotations_seat s ON s.annotator_id = a.id
    WHERE a.project_id = %(project)s AND a.user_id = %(user)s"""
SAVE_SEAT = f"""
    UPDATE annotations_seat SET {", ".join(f"{name} = %({name})s" for name in SEAT_COLUMNS[3:])}
    WHERE id = %(id)s"""
HOLDS = """
    SELECT id, held_until, current_id, upcoming_id FROM annotations_seat
    WHERE project_id = %(project)s AND held_until > 0"""

# Votes.

CLASS_NAMED = f"""
    SELECT id FROM annotations_labelclass c
    WHERE project_id = %(project)s AND name = %(name)s AND {visible("c")}"""
ADD_VOTE = """
    INSERT INTO annotations_vote
        (project_id, item_id, annotator_id, label_id, seconds, cast_at, gold_check)
    VALUES (%(project)s, %(item)s, %(annotator)s, %(label)s, %(seconds)s, %(now)s, %(check)s)"""
SET_FILLED = "UPDATE annotations_item SET filled = %(filled)s WHERE id = %(item)s"
CLOSE = "DELETE FROM annotations_opening WHERE item_id = %(item)s"
OPEN = "INSERT INTO annotations_opening (project_id, item_id) VALUES (%(project)s, %(item)s)"

# Searching.

MORE_OPEN_THAN = """
    SELECT 1 FROM annotations_item WHERE project_id = %(project)s AND filled < %(cap)s
    ORDER BY filled LIMIT 1 OFFSET %(count)s"""


class Lane(NamedTuple):
    """Items in an order that a cursor can follow, with `filled` from `low` to `high`."""

    first: str  # the first position after `after`
    window: str  # (position, item id, filled) from `first` to `last`, for `annotator`
    last: str  # the last position up to `last`


WINDOW_ROWS = 24
TAKEABLE = f"i.filled + 0 BETWEEN %(low)s AND %(high)s AND {UNSEEN}"  # `+ 0`: not by that index
# Each database seeks in the index item_slots only for its own form of this.
AT_LEVEL = "filled = n" if connection.vendor == "sqlite" else "filled BETWEEN n AND n"

ITEMS = Lane(
    # One seek for each number of filled slots, however many full items lie between.
    first=f"""
        WITH RECURSIVE level(n) AS (
            SELECT CAST(%(low)s AS INTEGER) UNION ALL SELECT n + 1 FROM level WHERE n < %(high)s)
        SELECT MIN((
            SELECT id FROM annotations_item
            WHERE project_id = %(project)s AND {AT_LEVEL} AND id > %(after)s
            ORDER BY filled, id LIMIT 1))
        FROM level""",
    window=f"""
        SELECT i.id, i.id, i.filled FROM annotations_item i
        WHERE i.project_id = %(project)s AND i.id BETWEEN %(first)s AND %(last)s AND {TAKEABLE}
        ORDER BY i.id LIMIT {WINDOW_ROWS}""",
    last="SELECT MAX(id) FROM annotations_item WHERE project_id = %(project)s AND id <= %(last)s",
)
OPENINGS = Lane(
    first="""
        SELECT MIN(id) FROM annotations_opening
        WHERE project_id = %(project)s AND id > %(after)s""",
    window=f"""
        SELECT o.id, i.id, i.filled
        FROM annotations_opening o JOIN annotations_item i ON i.id = o.item_id
        WHERE o.project_id = %(project)s AND o.id BETWEEN %(first)s AND %(last)s AND {TAKEABLE}
        ORDER BY o.id LIMIT {WINDOW_ROWS}""",
    last="""
        SELECT MAX(id) FROM annotations_opening
        WHERE project_id = %(project)s AND id <= %(last)s""",
)
