"""A project's latest reliabilities, and what they make of a few items' votes."""

from collections.abc import Sequence
from functools import lru_cache
from io import BytesIO

import numpy as np

from aggregator.adaptive import STRANGER, Beliefs, Reliabilities, Rules, believe, retired
from annotations.adaptive.ranks import levels
from annotations.queue import sql

VERSION = "SELECT read_at FROM annotations_outlook WHERE project_id = %(project)s"
STORED = "SELECT trust FROM annotations_outlook WHERE project_id = %(project)s"
VOTES = f"""
    SELECT v.id, v.item_id, v.annotator_id, v.label_id
    FROM annotations_vote v JOIN annotations_annotator a ON a.id = v.annotator_id
    WHERE v.label_id IS NOT NULL AND NOT a.excluded AND {sql.visible("v")} AND v.item_id IN"""

Ballots = dict[tuple[int, int], int]  # (item id, annotator id) -> class id


class Trust:
    def __init__(self, stored: bytes) -> None:
        arrays = dict(np.load(BytesIO(stored)))
        self.annotators, self.classes = (
            {id_: code for code, id_ in enumerate(arrays.pop(name).tolist())}
            for name in ("annotator_ids", "class_ids")
        )
        self.reliabilities = Reliabilities(**arrays)
        # A team gives the same few sets of answers over and over.
        self.standing = lru_cache(maxsize=2048)(self._standing)

    def _standing(
        self, rules: Rules, number: int, answers: frozenset[tuple[int, int]]
    ) -> tuple[int, int] | None:
        """An item's level and paid votes, from (annotator id, class id) pairs. None: it retires."""
        beliefs = self.beliefs([number], {(number, who): label for who, label in answers})
        all_weighed = beliefs.voices[0] == len(answers)
        if all_weighed and retired(beliefs, rules)[0]:
            return None
        return int(levels(beliefs, rules)[0]), int(beliefs.paid[0])

    def beliefs(self, item_ids: Sequence[int], ballots: Ballots) -> Beliefs:
        """Votes for a class that is newer than the reliabilities are left out."""
        places = {item_id: place for place, item_id in enumerate(item_ids)}
        codes = [
            (places[item], self.code(annotator), self.classes[label])
            for (item, annotator), label in ballots.items()
            if label in self.classes
        ]
        columns = np.array(codes, np.int64).reshape(-1, 3).T
        return believe(self.reliabilities, np.array(item_ids), *columns)

    def code(self, annotator_id: int) -> int:
        return self.annotators.get(annotator_id, STRANGER)


def ballots_on(item_ids: Sequence[int]) -> Ballots:
    # As parameters, so that the database keeps the statement prepared.
    ids = {f"i{place}": item_id for place, item_id in enumerate(item_ids)}
    found = sql.rows(f"{VOTES} ({', '.join(f'%({name})s' for name in ids)})", **ids)
    return {(item, annotator): label for _, item, annotator, label in sorted(found)}


def pack(reliabilities: Reliabilities, annotator_ids: np.ndarray, class_ids: np.ndarray) -> bytes:
    buffer = BytesIO()
    np.savez(buffer, annotator_ids=annotator_ids, class_ids=class_ids, **vars(reliabilities))
    return buffer.getvalue()


def latest(project_id: int) -> Trust | None:
    """Call within a turn. None until the project's first refresh."""
    version = sql.value(VERSION, project=project_id)
    return None if version is None else _unpacked(project_id, version)


@lru_cache(maxsize=16)
def _unpacked(project_id: int, version: float) -> Trust:
    return Trust(sql.value(STORED, project=project_id))
