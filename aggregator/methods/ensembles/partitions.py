"""Steps shared by the methods that find clusters first, and name them after the votes.

They start from the votes and not from random numbers, so neither a seed nor the order of the items
changes a result.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from aggregator import kernels
from aggregator.iteration import Estimate
from aggregator.metrics import top_classes

MOST_POWER_STEPS = 300
TINY = 1e-12


def embed(multiply: Callable[[np.ndarray], np.ndarray], start: np.ndarray) -> np.ndarray:
    """The leading eigenvectors of a positive semi-definite matrix, with rows of unit length.

    Subspace iteration from `start`, which has one column for each eigenvector wanted.
    """
    basis = start
    for _ in range(MOST_POWER_STEPS):
        previous, basis = basis, _orthonormal(multiply(basis))
        if np.linalg.norm(basis - previous) < 1e-6:
            break
    return basis / np.maximum(np.linalg.norm(basis, axis=1, keepdims=True), TINY)


def k_means(points: np.ndarray, start: np.ndarray) -> Iterator[np.ndarray]:
    """Lloyd's steps from the memberships `start`.

    Each yields the points' posteriors under equal spherical Gaussians at the centres.
    """
    members, centres = start, np.zeros((start.shape[1], points.shape[1]))
    while True:
        sizes = members.sum(axis=0)
        filled = sizes > 0
        centres[filled] = (members.T @ points)[filled] / sizes[filled, None]
        distances = cdist(points, centres, "sqeuclidean")
        variance = max(distances.min(axis=1).mean(), 1e-4)
        posteriors = kernels.softmax(distances / (-2 * variance))
        yield posteriors
        members = hardened(posteriors)


def hardened(memberships: np.ndarray) -> np.ndarray:
    """Each row's whole weight on its best cluster, or shared among equals."""
    return kernels.normalise(top_classes(memberships).astype(float))


def named(memberships: np.ndarray, shares: np.ndarray) -> Estimate:
    """Give each cluster the class that the Hungarian match to the vote shares finds for it."""
    agreement = shares.T @ hardened(memberships)
    # Among equal matches, a cluster keeps the class that it started from.
    _, cluster = linear_sum_assignment(agreement.round(6) + 1e-8 * np.eye(len(agreement)), True)
    return Estimate(memberships[:, cluster])


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    """The nearest orthonormal columns. Unlike QR, this favours no column and invents none."""
    values, vectors = np.linalg.eigh(columns.T @ columns)
    kept = values > TINY * values[-1]
    return columns @ (vectors[:, kept] / np.sqrt(values[kept]) @ vectors[:, kept].T)
