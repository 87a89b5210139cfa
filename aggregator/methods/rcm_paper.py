"""Regularized consensus maximisation: Algorithm 1 of Xie et al. (KDD 2014).

After each CM step the columns of U move apart, one after another and in place, by a step of
η/√t, and the rows are projected back to the simplex. With Σ = UᵀU, column j descends along

    Δ_A: u_d − u_j, where u_d is the nearest other column     (Eq. 12)
    Δ_F: Σ_i (Σ_ij − D_ij) u_i / n                            (Eq. 7)
    Δ_E: Σ_i (1 + log(Σ_ij / D_ij)) u_i / c                   (Eq. 8)

The paper leaves the target D open. Here it has Σ's diagonal, and small entries elsewhere.
Δ_F and Δ_E also keep each column's mean: their steps would shift a whole column by more than CM's
rows differ, and so give every item the same class.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from aggregator import kernels
from aggregator.iteration import Estimate
from aggregator.methods.cm import consensus_step, uniform_sums
from aggregator.votes import Votes

TARGET_OVERLAP = 0.01  # D_ij, as a share of the n/c² that uniform rows would give


def estimates(votes: Votes, *, alpha: float, eta: float, regulariser: str) -> Iterator[Estimate]:
    sums = uniform_sums(votes)
    for iteration in count(1):
        probabilities = consensus_step(votes, sums, alpha)
        if len(votes.classes) > 1:
            probabilities = _separate(probabilities, eta / np.sqrt(iteration), regulariser)
        sums = kernels.collect(votes.graph, probabilities)
        yield Estimate(probabilities, group_sums=sums)


def _separate(probabilities: np.ndarray, step: float, regulariser: str) -> np.ndarray:
    # Each update is linear in the columns, so they compose into one c × c matrix, and Σ follows.
    gradient = {"A": _nearest_class, "F": _frobenius, "E": _relative_entropy}[regulariser]
    items, classes = probabilities.shape
    overlap = probabilities.T @ probabilities / items
    mixing = np.eye(classes)
    for column in range(classes):
        move = -step * gradient(overlap, column)
        mixing[:, column] += mixing @ move
        overlap[:, column] += overlap @ move
        overlap[column] += move @ overlap
    moved = probabilities @ mixing
    if regulariser != "A":
        moved += probabilities.mean(axis=0) - moved.mean(axis=0)
    return kernels.project_to_simplex(moved)


def _nearest_class(overlap: np.ndarray, column: int) -> np.ndarray:
    distances = overlap.diagonal() - 2 * overlap[column]
    distances[column] = np.inf
    coefficients = np.zeros(len(overlap))
    coefficients[np.argmax(distances <= distances.min() + 1e-14)] = 1  # the first of equals
    coefficients[column] = -1
    return coefficients


def _frobenius(overlap: np.ndarray, column: int) -> np.ndarray:
    return overlap[column] - _target(overlap, column)


def _relative_entropy(overlap: np.ndarray, column: int) -> np.ndarray:
    # Classes that already overlap less than the target are not drawn together.
    ratio = np.maximum(overlap[column] / _target(overlap, column), 1)
    return (1 + np.log(ratio)) / len(overlap)


def _target(overlap: np.ndarray, column: int) -> np.ndarray:
    target = np.full(len(overlap), TARGET_OVERLAP / len(overlap) ** 2)
    target[column] = max(overlap[column, column], target[column])
    return target
