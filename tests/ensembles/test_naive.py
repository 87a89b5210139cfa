"""Each method against dense n × n algebra or plain loops."""

import numpy as np
import pytest
from scipy.special import digamma, polygamma
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from aggregator.methods.ensembles import ecmc
from aggregator.methods.ensembles.partitions import named
from tests.ensembles.jobs import Dense, tables, unit

both = pytest.mark.parametrize("sparse", [False, True])


@both
def test_c3e_solves_its_linear_system(sparse):
    dense = Dense("c3e", sparse, alpha=1.5, iterations=400)
    together = dense.B @ dense.B.T
    pull = 3 * together / np.maximum(together.sum(axis=1, keepdims=True), 1)
    system = np.diag(dense.shares.sum(axis=1) + pull.sum(axis=1)) - pull
    dense.matches(np.linalg.solve(system, dense.shares))


@both
def test_lwe(sparse):
    dense = Dense("lwe", sparse)
    A, model = dense.A > 0, dense.model
    total, trusted = np.zeros_like(dense.shares), set()
    for cluster in np.flatnonzero(dense.is_cluster):
        clustered = A[:, model == model[cluster]].any(axis=1)
        local = {}
        for item in np.flatnonzero(A[:, cluster] & dense.counts.any(axis=1)):
            votes, dice = np.flatnonzero(A[item] & ~dense.is_cluster), []
            for group in votes:
                said = A[:, group] & clustered
                mates = A[:, cluster] & A[:, model == model[group]].any(axis=1)
                dice.append(2 * (said & mates).sum() / (said.sum() + mates.sum()))
            local[item] = unit(dice @ dense.names[votes]), np.mean(dice)
        mean = np.mean([prediction for prediction, _ in local.values()], axis=0)
        for item in np.flatnonzero(A[:, cluster]):
            prediction, overlap = local.get(item, (None, 0))
            total[item] += prediction if overlap >= 0.7 else mean
            trusted.add(overlap >= 0.7)
    assert trusted == {True, False}
    dense.matches(total)


@both
def test_bce(sparse):
    dense = Dense("bce", sparse, iterations=6)
    A, alpha = dense.A, np.full(3, 0.5)
    beta = tables(A.T @ dense.start, dense.model)
    gamma = alpha + A.sum(axis=1, keepdims=True) * dense.start
    for _ in range(6):
        phi = A[:, :, None] * unit(np.exp(digamma(gamma))[:, None] * beta)
        gamma, beta = alpha + phi.sum(axis=1), tables(phi.sum(axis=0), dense.model)
        logs = digamma(gamma) - digamma(gamma.sum(axis=1, keepdims=True))
        gradient = digamma(alpha.sum()) - digamma(alpha) + logs.mean(axis=0)
        hessian = polygamma(1, alpha.sum()) - np.diag(polygamma(1, alpha))
        alpha = alpha - np.linalg.solve(hessian, gradient)
    dense.matches(gamma)


@both
def test_snnmf(sparse):
    dense = Dense("snnmf", sparse, iterations=30)
    S = normalize(dense.A) @ normalize(dense.A).T
    H = unit(dense.shares + 0.2 / 3)
    H *= np.sqrt((S * (H @ H.T)).sum() / ((H @ H.T) ** 2).sum())
    for _ in range(30):
        H = H * (1 + S @ H / (H @ H.T @ H)) / 2
    dense.matches(H)


def spectral_clusters(affinity, start):
    degrees = affinity.sum(axis=1)
    points = normalize(np.linalg.eigh(affinity / np.sqrt(np.outer(degrees, degrees)))[1][:, -3:])
    return KMeans(3, init=unit(start.T) @ points, tol=0).fit_predict(points)


@both
def test_hbgf(sparse):
    dense = Dense("hbgf", sparse)
    expected = spectral_clusters(dense.A / dense.A.sum(axis=0) @ dense.A.T, dense.shares)
    np.testing.assert_array_equal(dense.result.label_codes, expected)


@both
def test_mcla(sparse):
    dense = Dense("mcla", sparse)
    groups = [set(np.flatnonzero(column)) for column in dense.A.T]
    jaccard = np.array([[len(a & b) / len(a | b) for a in groups] for b in groups])
    np.fill_diagonal(jaccard, 0)
    meta = spectral_clusters(jaccard, unit(dense.A.T) @ dense.shares)
    dense.matches(np.column_stack([dense.A[:, meta == k].mean(axis=1) for k in range(3)]))


def naive_completion(target, observed):
    """ADMM with a fixed step and a full SVD, run for long."""
    errors, dual = np.zeros_like(target), np.zeros_like(target)
    for _ in range(1500):
        left, values, right = np.linalg.svd(target - errors + dual)
        low_rank = left * np.maximum(values - 1, 0) @ right
        rest = target - low_rank + dual
        errors = np.sign(rest) * np.maximum(abs(rest) - observed / np.sqrt(len(target)), 0)
        dual = rest - errors
    return low_rank


@both
def test_ecmc(sparse):
    dense = Dense("ecmc", sparse)
    covers = dense.A @ (dense.model[:, None] == np.unique(dense.model))
    compared = covers @ covers.T
    S = dense.A @ dense.A.T / np.maximum(compared, 1)
    completed = naive_completion((S >= 0.6) * 1.0, (compared > 0) & ((S >= 0.6) | (S <= 0.4)))
    expected = spectral_clusters(completed.clip(0, 1) + ecmc.FALLBACK * S, dense.shares)
    np.testing.assert_array_equal(dense.result.label_codes, expected)


def test_completion_recovers_blocks_from_weighted_rows():
    random = np.random.default_rng(0)
    block, repeats = np.arange(45) % 3, random.integers(1, 4, 45)
    truth = block[:, None] == block
    flipped, hidden = (np.triu(random.random(truth.shape) < share, 1) for share in (0.03, 0.15))
    target, observed = (truth ^ flipped ^ flipped.T) * 1.0, ~(hidden | hidden.T)
    completed = ecmc.complete(target, observed, repeats)
    np.testing.assert_array_equal(completed > 0.5, truth)
    rows = np.ix_(*[np.repeat(np.arange(45), repeats)] * 2)
    unweighted = ecmc.complete(target[rows], observed[rows], np.ones(repeats.sum()))
    np.testing.assert_allclose(completed[rows], unweighted, atol=1e-8)


def test_clusters_are_named_by_the_best_match_to_the_votes():
    shares = np.eye(3)[[0, 0, 0, 1, 1, 1, 1, 2]]
    clusters = np.eye(3)[[2, 2, 2, 0, 0, 0, 1, 1]]
    assert named(clusters, shares).probabilities.argmax(axis=1).tolist() == [0, 0, 0, 1, 1, 1, 2, 2]
