from itertools import islice

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import softmax

from aggregator import aggregate
from aggregator.methods.ensembles.bc3e import rounds
from aggregator.methods.ensembles.memberships import SMOOTHING, cluster_matrix
from tests.ensembles.jobs import Dense, job, tables, unit


def solve(mean, variance, counts, pull, precision):
    """One item's mean by root finding, then its variance."""
    rate = counts.sum() / np.exp(mean + variance / 2).sum()

    def gradient(x, k):
        return pull[k] + counts[k] - precision[k] * x - rate * np.exp(x + variance[k] / 2)

    mean = np.array([brentq(gradient, -50, 50, (k,), xtol=1e-13) for k in range(len(mean))])
    return mean, 1 / (precision + rate * np.exp(mean + variance / 2))


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(("floor", "cap"), [(4, 0.5), (0.3, 8)])
def test_matches_a_naive_implementation(sparse, floor, cap):
    dense = Dense("bc3e", sparse, iterations=5, min_variance=floor, max_drift=cap)
    m = np.log(dense.counts + 0.5)
    m -= m.mean(axis=1, keepdims=True)
    e, s, t = m.copy(), np.full(m.shape, 0.1), np.full(m.shape, 0.1)
    mu, sigma, delta, beta = 0, np.full(3, floor), cap, np.ones((dense.B.shape[1], 3))
    for _ in range(5):
        phi = dense.B[:, :, None] * unit(np.exp(e)[:, None] * beta)
        for i, counts in enumerate(dense.counts):
            m[i], s[i] = solve(m[i], s[i], counts, mu / sigma + e[i] / delta, 1 / sigma + 1 / delta)
            e[i], t[i] = solve(e[i], t[i], phi[i].sum(axis=0), m[i] / delta, np.ones(3) / delta)
        mu = m.mean(axis=0)
        sigma = np.maximum(((m - mu) ** 2 + s).mean(axis=0), floor)
        delta = min(((e - m) ** 2 + s + t).mean(), cap)
        beta = tables(phi.sum(axis=0), dense.model[dense.is_cluster])
    dense.matches(softmax(e, axis=1))


def lower_bound(clusters, q, prior, beta):
    """The evidence lower bound up to a constant, with φ, ξ and κ at their best."""
    spread = ((q.m - prior.mean) ** 2 + q.s) / prior.variance + np.log(prior.variance)
    drift = ((q.epsilon - q.m) ** 2 + q.s + q.t) / prior.drift + np.log(prior.drift)
    xi, kappa = np.exp(q.m + q.s / 2).sum(axis=1), np.exp(q.epsilon + q.t / 2).sum(axis=1)
    return (
        (np.log(q.s * q.t) - spread - drift).sum() / 2
        + (q.counts * (q.m - np.log(xi)[:, None])).sum()
        + (clusters * np.log(np.exp(q.epsilon) @ beta.T / kappa[:, None])).sum()
        + SMOOTHING * np.log(beta).sum()
    )


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(("floor", "cap"), [(4, 0.5), (0.001, 8), (100, 8), (100, 0.01)])
def test_the_bound_never_falls(sparse, floor, cap):
    triples, memberships, _ = job(sparse, items=150)
    votes = aggregate(triples, "majority", memberships).votes
    clusters = cluster_matrix(votes).toarray()
    bounds = [lower_bound(clusters, *state) for state in islice(rounds(votes, floor, cap), 150)]
    assert np.diff(bounds).min() > -1e-9
    assert bounds[-1] > bounds[0] + 1
