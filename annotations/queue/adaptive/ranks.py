"""An item's priority as a whole number that an index can sort.

Priorities are rounded to levels, so that a run rewrites only the items that really moved. Within
a level the order is scrambled: among ascending keys, a gold check would stand out.
"""

from typing import TypeVar

import numpy as np

from aggregator import adaptive
from annotations.models import Project

LEVELS = 100  # for each unit of priority
LEVEL = 2**20  # ranks in a level
SCRAMBLE = 648_055  # odd, and near LEVEL over the golden ratio, which parts neighbouring ids
# SQL, about the open item `i`. One without any vote has the priority 1.
UNVOTED = f"i.rank BETWEEN {LEVELS * LEVEL} AND {(LEVELS + 1) * LEVEL - 1} AND i.paid = 0"
Whole = TypeVar("Whole", int, np.ndarray)


def rules_of(project: Project) -> adaptive.Rules:
    return adaptive.Rules(project.target_confidence, project.min_votes, project.max_votes)


def levels(beliefs: adaptive.Beliefs, rules: adaptive.Rules) -> np.ndarray:
    return (adaptive.priority(beliefs, rules) * LEVELS).astype(np.int64)


def rank(level: Whole, item_id: Whole) -> Whole:
    return level * LEVEL + item_id * SCRAMBLE % LEVEL
