"""CM and RCM as published, against the paper's example and a literal reading of Algorithm 1."""

import numpy as np
import pytest

from aggregator import aggregate
from tests.aggregator.crowds import clusterings, crowd, share_right

ITEMS = ["x1", "x2", "x3", "x4", "x5"]


def table(**models):
    return [(i, name, a) for name, said in models.items() for i, a in zip(ITEMS, said, strict=True)]


@pytest.mark.parametrize(
    ("method", "params", "expected"),
    [
        ("cm", {"alpha": 0.05, "iterations": 10}, [0.5073, 0.5097, 0.5024, 0.4946, 0.4873]),
        ("cm", {"iterations": 1000}, [0.6821, 0.7226, 0.5863, 0.4657, 0.3294]),
        ("rcm-paper", {}, [0.7027, 0.7490, 0.6062, 0.4689, 0.3260]),
    ],
)
def test_table_1(method, params, expected):
    result = aggregate(
        table(M1="++-+-", M2="+++--"), method, table(M3="10011", M4="00011"), **params
    )
    assert result.probabilities[:, result.classes.index("+")].round(4).tolist() == expected


def nearest_distribution(row):
    falling = np.sort(row)[::-1]
    shifts = (falling.cumsum() - 1) / np.arange(1, len(row) + 1)
    return np.maximum(row - shifts[falling > shifts][-1], 0)


def test_rcm_paper_is_algorithm_1():
    votes, truth = crowd(classes=4, per_item=3)
    result = aggregate(votes, "rcm-paper", clusterings(truth), eta=0.5, iterations=8, tol=0)
    graph = result.votes.graph
    a = graph.matrix.toarray()
    y = np.zeros((a.shape[1], 4))
    y[np.arange(graph.vote_groups), graph.answer[: graph.vote_groups]] = 1
    u = np.full((len(a), 4), 0.25)
    for t in range(1, 9):
        q = (a.T @ u + 2 * y) / (a.sum(axis=0) + 2 * y.sum(axis=1))[:, None]
        u = a @ q / a.sum(axis=1)[:, None]
        for j in range(4):
            d = min({0, 1, 2, 3} - {j}, key=lambda k: np.linalg.norm(u[:, k] - u[:, j]))
            u[:, j] -= 0.5 / np.sqrt(t) * (u[:, d] - u[:, j])
        u = np.array([nearest_distribution(row) for row in u])
    assert (u == 0).any()  # the projection had work to do
    np.testing.assert_allclose(result.probabilities, u, atol=1e-9)


@pytest.mark.parametrize("regulariser", "AFE")
def test_each_regulariser_widens_margins_and_keeps_the_labels_good(regulariser):
    votes, truth = crowd(items=1500, skills=(0.8, 0.8))
    clusters = clusterings(truth)
    result = aggregate(votes, "rcm-paper", clusters, regulariser=regulariser)
    assert result.margins.mean() > aggregate(votes, "cm", clusters).margins.mean()
    assert share_right(result, truth) > 0.9


def test_gold_pulls_the_items_that_share_its_groups():
    votes = table(M1="++-+-", M2="+++--")
    plain, steered = (aggregate(votes, "cm", gold=gold) for gold in (None, {"x1": "-"}))
    assert steered.probabilities[1, 0] < plain.probabilities[1, 0] - 0.05
