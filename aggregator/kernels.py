"""The loops over votes and items that all methods share, compiled by numba and cached on disk."""

import numpy as np
from numba import njit

from aggregator.graph import Graph
from aggregator.votes import Votes

kernel = njit(cache=True, nogil=True, fastmath={"reassoc", "contract", "nsz"}, error_model="numpy")

LEAST_LOG = -200.0  # a floor that keeps exp clear of zero and of slow denormal numbers


def collect(graph: Graph, by_item: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """AᵀU: for each group, the sum of its items' rows."""
    sums = np.empty((len(graph.model), by_item.shape[1])) if out is None else out
    sums.fill(0)
    _collect(graph.starts, graph.group, np.ascontiguousarray(by_item, float), sums)
    return sums


def spread(graph: Graph, by_group: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """AQ: for each item, the sum of its groups' rows."""
    sums = np.empty((len(graph.starts) - 1, by_group.shape[1])) if out is None else out
    sums.fill(0)
    _spread(graph.starts, graph.group, np.ascontiguousarray(by_group, float), sums)
    return sums


def weighted_tallies(votes: Votes, weights: np.ndarray) -> np.ndarray:
    """Items by classes: the total weight of the votes for each. `weights` has one entry a vote."""
    tallies = np.zeros((len(votes.items), len(votes.classes)))
    _tally(votes.item, votes.label, weights, tallies)
    return tallies


def column_sums(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij->j", rows)  # several times faster than sum(axis=0) on narrow rows


def softmax(scores: np.ndarray, log_prior: np.ndarray | None = None) -> np.ndarray:
    """Turn rows of log scores into distributions, in place."""
    _subtract_maximum(scores, np.zeros(scores.shape[1]) if log_prior is None else log_prior)
    return normalise(np.exp(scores, out=scores))


@kernel
def _collect(starts: np.ndarray, group: np.ndarray, by_item: np.ndarray, sums: np.ndarray) -> None:
    for item in range(len(by_item)):
        for edge in range(starts[item], starts[item + 1]):
            target = np.uint32(group[edge])
            for column in range(by_item.shape[1]):
                sums[target, column] += by_item[item, column]


@kernel
def _spread(starts: np.ndarray, group: np.ndarray, by_group: np.ndarray, sums: np.ndarray) -> None:
    for item in range(len(sums)):
        for edge in range(starts[item], starts[item + 1]):
            source = np.uint32(group[edge])
            for column in range(sums.shape[1]):
                sums[item, column] += by_group[source, column]


@kernel
def _tally(item: np.ndarray, label: np.ndarray, weights: np.ndarray, tallies: np.ndarray) -> None:
    for vote in range(len(item)):
        tallies[item[vote], label[vote]] += weights[vote]


@kernel
def _subtract_maximum(scores: np.ndarray, offsets: np.ndarray) -> None:
    for row in range(len(scores)):
        highest = -1e300
        for column in range(scores.shape[1]):
            scores[row, column] += offsets[column]
            highest = max(highest, scores[row, column])
        for column in range(scores.shape[1]):
            scores[row, column] = max(scores[row, column] - highest, LEAST_LOG)


@kernel
def normalise(rows: np.ndarray) -> np.ndarray:
    """Scale each row to sum to one, in place."""
    for row in range(len(rows)):
        total = 0.0
        for column in range(rows.shape[1]):
            total += rows[row, column]
        scale = 1 / total
        for column in range(rows.shape[1]):
            rows[row, column] *= scale
    return rows


def project_to_simplex(rows: np.ndarray) -> np.ndarray:
    """The nearest distribution to each row. A C-ordered array is changed in place."""
    values = rows.ravel()
    project_segments(values, np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32))
    return values.reshape(rows.shape)


@kernel
def project_segments(values: np.ndarray, starts: np.ndarray) -> None:
    """Project each values[starts[i]:starts[i + 1]] to the simplex (Michelot's algorithm)."""
    for segment in range(len(starts) - 1):
        first, end = starts[segment], starts[segment + 1]
        shift, above = -1e300, end - first + 1
        while True:
            total, count = 0.0, 0
            for index in range(first, end):
                total += values[index] if values[index] > shift else 0.0
                count += values[index] > shift
            if count >= above or count == 0:
                break
            shift, above = (total - 1) / count, count
        for index in range(first, end):
            values[index] = max(values[index] - shift, 0.0)


@kernel
def movement(before: np.ndarray, after: np.ndarray) -> float:
    """The mean share of an item's probability that differs between two estimates."""
    old, new, total = before.ravel(), after.ravel(), 0.0
    for cell in range(len(new)):
        total += abs(new[cell] - old[cell])
    return total / (2 * len(after))


@kernel
def weighted_squares(rows: np.ndarray, weights: np.ndarray) -> float:
    """Σ weights[i] ‖rows[i]‖²."""
    total = 0.0
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            total += weights[row] * rows[row, column] ** 2
    return total


@kernel
def squared_group_sums(starts: np.ndarray, members: np.ndarray, by_item: np.ndarray) -> float:
    """Σ ‖the sum of a group's rows‖² / its size, without a table of the sums."""
    total, sums = 0.0, np.empty(by_item.shape[1])
    for group in range(len(starts) - 1):
        sums[:] = 0
        for edge in range(starts[group], starts[group + 1]):
            for column in range(len(sums)):
                sums[column] += by_item[np.uint32(members[edge]), column]
        squares = 0.0
        for column in range(len(sums)):
            squares += sums[column] ** 2
        total += squares / (starts[group + 1] - starts[group])
    return total
