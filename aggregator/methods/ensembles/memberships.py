"""What the ensemble methods share: class evidence, cluster memberships and mixtures over groups."""

import numpy as np
from scipy.sparse import csr_array

from aggregator.kernels import kernel
from aggregator.votes import Votes

GOLD_VOTES = 8  # how many votes a gold label counts for
SMOOTHING = 0.1  # pseudo-items in each group for each class


def class_counts(votes: Votes) -> np.ndarray:
    """Items by classes: the votes, with gold labels counted in."""
    counts = votes.tallies().astype(float)
    known = np.flatnonzero(votes.gold >= 0)
    counts[known, votes.gold[known]] += GOLD_VOTES
    return counts


def class_shares(votes: Votes) -> np.ndarray:
    """Items by classes: vote shares or the gold class, and zeros where there is neither."""
    return votes.pin_gold(votes.shares() * (votes.vote_counts > 0)[:, None])


def cluster_matrix(votes: Votes) -> csr_array:
    """B, the columns of A that are clusters."""
    return votes.graph.matrix[:, votes.graph.vote_groups :]


def responsibilities(
    matrix: csr_array, by_item: np.ndarray, by_group: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give each edge the distribution φ ∝ by_item[i] · by_group[j]. Sum φ by item and by group."""
    item_sums, group_sums = np.zeros(by_item.shape), np.zeros(by_group.shape)
    if matrix.shape != (len(by_item), len(by_group)) or by_item.shape[1] != by_group.shape[1]:
        raise ValueError("The tables do not fit the matrix.")  # the kernel checks no bounds
    _responsibilities(matrix.indptr, matrix.indices, by_item, by_group, item_sums, group_sums)
    return item_sums, group_sums


def emissions(group_sums: np.ndarray, model: np.ndarray) -> np.ndarray:
    """β, groups by classes: the chance that a model gives this answer for an item of each class."""
    smoothed = group_sums + SMOOTHING * group_sums.any(axis=1, keepdims=True)
    totals = np.zeros((model.max(initial=0) + 1, group_sums.shape[1]))
    np.add.at(totals, model, smoothed)
    return smoothed / np.maximum(totals, SMOOTHING)[model]


@kernel
def _responsibilities(
    starts: np.ndarray,
    groups: np.ndarray,
    by_item: np.ndarray,
    by_group: np.ndarray,
    item_sums: np.ndarray,
    group_sums: np.ndarray,
) -> None:
    for item in range(len(by_item)):
        for group in groups[starts[item] : starts[item + 1]]:
            total = 0.0
            for column in range(by_item.shape[1]):
                total += by_item[item, column] * by_group[group, column]
            for column in range(by_item.shape[1]):
                share = by_item[item, column] * by_group[group, column] / total
                item_sums[item, column] += share
                group_sums[group, column] += share
