"""A result's columns, its trace, and the metrics behind them."""

import numpy as np
import pytest
from scipy.stats import entropy

from aggregator import aggregate, iteration, metrics
from tests.aggregator.crowds import clusterings, crowd


def test_the_frame_has_each_status():
    votes = [("ok", "u", "y"), ("ok", "v", "y"), ("ok", "w", "x"), ("ok", "z", "y")]
    votes += [("tie", "u", "y"), ("tie", "v", "x"), ("none", "u", None), ("gold", "u", "x")]
    frame = aggregate(votes, "majority", gold={"gold": "y"}).to_frame(probabilities=True)
    assert frame.columns == [
        "item",
        "label",
        "confidence",
        "margin",
        "votes",
        "status",
        "p_x",
        "p_y",
    ]
    assert frame.rows() == [
        ("ok", "y", 0.75, 0.5, 4, "ok", 0.25, 0.75),
        ("tie", "x", 0.5, 0, 2, "tie", 0.5, 0.5),
        ("none", "", 0.5, 0, 0, "unlabelled", 0.5, 0.5),
        ("gold", "y", 1, 1, 1, "gold", 0, 1),
    ]


@pytest.mark.parametrize(("method", "near"), [("rcm", "inferred"), ("dawid-skene", "unlabelled")])
def test_only_items_that_votes_can_reach_are_inferred(method, near):
    votes, truth = crowd()
    clusters = [*clusterings(truth), ("near", "k0", "near c1"), ("far", "k0", "an island")]
    assert aggregate(votes, method, clusters).statuses[-2:] == [near, "unlabelled"]


@pytest.mark.parametrize("small_table", [0, 10**6])
def test_the_trace_follows_its_definitions(monkeypatch, small_table):
    monkeypatch.setattr(iteration, "SMALL_TABLE", small_table)
    seen = []
    result = aggregate(crowd()[0], "mace", observe=lambda _, table: seen.append(table))
    u, graph = result.probabilities, result.votes.graph
    item, group = graph.matrix.nonzero()
    q = graph.matrix.T @ u / graph.sizes[:, None]
    step = result.trace[-1]
    assert step.consensus_loss == pytest.approx(((u[item] - q[group]) ** 2).sum(axis=1).mean())
    assert step.entropy == pytest.approx(entropy(u, axis=1).mean(), abs=1e-6)
    assert step.change == pytest.approx(np.abs(u - seen[-2]).sum(axis=1).mean() / 2)
    assert result.converged
    assert step.change < result.params["tol"] <= result.trace[-2].change


def test_ties_share_credit_and_unscored_items_are_skipped():
    table = np.array([[0.5, 0.5], [0.95, 0.05], [0.95, 0.05], [0.0, 1.0], [0.0, 1.0]])
    truth = np.array([0, 0, 1, -1, 2])
    assert metrics.credit(table, truth).tolist() == [0.5, 1, 0, 0]
    assert metrics.calibration_error(table, truth) == pytest.approx((0.95 + 0.95 + 1 - 1) / 4)
