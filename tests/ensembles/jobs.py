"""Small simulated jobs, and their graph as dense tables for the naive implementations."""

import numpy as np

from aggregator import aggregate
from tests.aggregator.crowds import clusterings, crowd


def job(sparse=False, items=40):
    """Weak annotators and good clusterings. A sparse job lacks some votes and memberships."""
    votes, truth = crowd(items, skills=(0.7, 0.6, 0.5), per_item=2 if sparse else 3, seed=3)
    clusters = clusterings(truth, count=3, purity=0.92, seed=4)
    if sparse:
        votes, clusters = votes[6:], [row for n, row in enumerate(clusters) if n % 7 != 6]
    return votes, clusters, truth


class Dense:
    """A[i, j] = 1 where item i is in group j. Rows and classes are in the result's order."""

    def __init__(self, method, sparse, **params):
        votes, clusters, _ = job(sparse)
        self.result = aggregate(votes, method, clusters, tol=0, **params)
        items, classes = list(self.result.items), list(self.result.classes)
        groups = sorted({row[1:] for row in votes + clusters})
        self.A = np.zeros((len(items), len(groups)))
        for item, *group in votes + clusters:
            self.A[items.index(item), groups.index(tuple(group))] = 1
        self.model = np.array([model for model, _ in groups])
        self.names = np.array([[answer == name for name in classes] for _, answer in groups], float)
        self.is_cluster = ~self.names.any(axis=1)
        self.B = self.A[:, self.is_cluster]
        self.counts = self.A @ self.names
        self.shares = self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1)
        self.start = np.where(self.counts.any(axis=1, keepdims=True), self.shares, 1 / len(classes))

    def matches(self, expected, atol=1e-8):
        np.testing.assert_allclose(self.result.probabilities, unit(expected), atol=atol)


def unit(rows):
    return rows / rows.sum(axis=-1, keepdims=True)


def tables(counts, model):
    """Smoothed counts, scaled to sum to one over each model's answers."""
    smoothed = counts + 0.1
    return np.array(
        [row / smoothed[model == m].sum(axis=0) for row, m in zip(smoothed, model, strict=True)]
    )
