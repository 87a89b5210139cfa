"""A question's latest reliabilities, and what they make of a few items' votes."""

from collections.abc import Mapping
from functools import lru_cache
from io import BytesIO

import numpy as np

from aggregator.adaptive import STRANGER, Beliefs, Reliabilities, Rules, believe, retired
from annotations.database import value
from annotations.models import StoredReliabilities
from annotations.queue.adaptive.ranks import levels
from annotations.votes.casting import Ballots

VERSION = "SELECT read_at FROM annotations_ranking WHERE project_id = %(project)s"


class Learnt:
    def __init__(self, packed: bytes | memoryview) -> None:
        arrays = dict(np.load(BytesIO(packed)))
        self.annotators, self.classes = (
            {id_: code for code, id_ in enumerate(arrays.pop(name).tolist())}
            for name in ("annotator_ids", "class_ids")
        )
        self.reliabilities = Reliabilities(**arrays)
        # A team gives the same few sets of answers over and over.
        self.level = lru_cache(maxsize=2048)(self._level)

    def _level(
        self, rules: Rules, number: int, answers: frozenset[tuple[int, int]]
    ) -> tuple[int, int] | None:
        """An item's level and paid votes, from (annotator id, class id) pairs. None: it retires."""
        beliefs = self.beliefs({number: dict(answers)})
        all_weighed = beliefs.voices[0] == len(answers)
        if all_weighed and retired(beliefs, rules)[0]:
            return None
        return int(levels(beliefs, rules)[0]), int(beliefs.paid[0])

    def beliefs(self, by_item: Mapping[int, Ballots]) -> Beliefs:
        """Votes for a class that is newer than the reliabilities are left out."""
        codes = [
            (place, self.code(annotator), self.classes[label])
            for place, ballots in enumerate(by_item.values())
            for annotator, label in ballots.items()
            if label in self.classes
        ]
        columns = np.array(codes, np.int64).reshape(-1, 3).T
        return believe(self.reliabilities, np.array(list(by_item)), *columns)

    def code(self, annotator_id: int) -> int:
        return self.annotators.get(annotator_id, STRANGER)


def pack(reliabilities: Reliabilities, annotator_ids: np.ndarray, class_ids: np.ndarray) -> bytes:
    buffer = BytesIO()
    np.savez(buffer, annotator_ids=annotator_ids, class_ids=class_ids, **vars(reliabilities))
    return buffer.getvalue()


def latest(project_id: int) -> dict[int, Learnt]:
    """By question id. Call it under the project's lock. Empty until the first refresh."""
    version = value(VERSION, project=project_id)
    return {} if version is None else _unpacked(project_id, version)


@lru_cache(maxsize=16)
def _unpacked(project_id: int, version: float) -> dict[int, Learnt]:
    stored = StoredReliabilities.objects.filter(question__project=project_id)
    return {row.question_id: Learnt(row.arrays) for row in stored}
