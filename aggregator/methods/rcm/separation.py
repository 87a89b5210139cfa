"""The paper's class separation (its Eq. 12) and projection, on each item's candidates.

All classes move at once, and equally near classes share the push, so their order does not matter.
"""

import numpy as np

from aggregator import kernels
from aggregator.kernels import kernel
from aggregator.methods.rcm.candidates import Candidates


def nearest_classes(candidates: Candidates, classes: int) -> np.ndarray:
    """Row j shares 1 among the classes whose vote shares are nearest to class j's.

    They are found once: a choice that flips between near equals would keep a run from settling.
    """
    overlap = _overlap(candidates.starts, candidates.label, candidates.share, classes)
    distances = overlap.diagonal() - 2 * overlap
    np.fill_diagonal(distances, np.inf)
    nearest = distances <= distances.min(axis=1, keepdims=True) + 1e-6
    return nearest / nearest.sum(axis=1, keepdims=True)


def separate(
    candidates: Candidates, posterior: np.ndarray, nearest: np.ndarray, step: float
) -> np.ndarray:
    """u_j + step (u_j − u_d), where d is the class nearest to j, projected to the simplex."""
    mixing = (1 + step) * np.eye(len(nearest)) - step * nearest
    moved = _mix(candidates.starts, candidates.label, posterior, mixing)
    kernels.project_segments(moved, candidates.starts)
    return moved


@kernel
def _overlap(starts: np.ndarray, label: np.ndarray, values: np.ndarray, classes: int) -> np.ndarray:
    """UᵀU."""
    overlap = np.zeros((classes, classes))
    for item in range(len(starts) - 1):
        for one in range(starts[item], starts[item + 1]):
            for other in range(starts[item], starts[item + 1]):
                overlap[label[one], label[other]] += values[one] * values[other]
    return overlap


@kernel
def _mix(
    starts: np.ndarray, label: np.ndarray, values: np.ndarray, mixing: np.ndarray
) -> np.ndarray:
    """U mixingᵀ."""
    mixed = np.zeros_like(values)
    for item in range(len(starts) - 1):
        for one in range(starts[item], starts[item + 1]):
            for other in range(starts[item], starts[item + 1]):
                mixed[one] += mixing[label[one], label[other]] * values[other]
    return mixed
