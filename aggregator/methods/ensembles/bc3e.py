"""BC3E (Acharya et al., SDM 2013): a Bayesian combination of classifiers and clusterings.

An item has class scores y ~ N(μ, diag σ²), and its votes are drawn from softmax(y). Its clusters
see θ ~ N(y, δ²I): each clustering draws a class from softmax(θ), then a cluster from that class's
row of β. Variational EM fits q(y) = N(m, diag s) and q(θ) = N(ε, diag t). With v the vote counts,
r₁ and r₂ the numbers of votes and clusters, ξ = Σ exp(m + s/2) and κ = Σ exp(ε + t/2):

    φ_l ∝ exp(ε) β_l[·, w_l]
    (μ − m)/σ² + (ε − m)/δ² + v = (r₁/ξ) exp(m + s/2) = 1/s − 1/σ² − 1/δ²
    (m − ε)/δ² + Σ_l φ_l       = (r₂/κ) exp(ε + t/2) = 1/t − 1/δ²

The M-step keeps σ² above a floor and δ² below a cap. Left free, σ² collapses and δ² grows until
the clusters no longer heed the votes. `aggregator.federation` runs these same steps across sites.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import wrightomega

from aggregator import kernels
from aggregator.iteration import Estimate
from aggregator.methods.ensembles.memberships import (
    class_counts,
    cluster_matrix,
    emissions,
    responsibilities,
)
from aggregator.votes import Votes


class Sums(NamedTuple):
    """All that the M-step needs to know of a set of items. The sums of two sets add."""

    items: int
    scores: np.ndarray  # Σ m
    squares: np.ndarray  # Σ (m² + s)
    drift: float  # Σ ((ε − m)² + s + t), over classes too


class Prior(NamedTuple):
    mean: np.ndarray  # μ
    variance: np.ndarray  # σ²
    drift: float  # δ²

    @classmethod
    def first(cls, classes: int, min_variance: float, max_drift: float) -> "Prior":
        return cls(np.zeros(classes), np.full(classes, min_variance), max_drift)

    @classmethod
    def fit(cls, sums: Sums, min_variance: float, max_drift: float) -> "Prior":
        mean = sums.scores / sums.items
        variance = np.maximum(sums.squares / sums.items - mean**2, min_variance)
        return cls(mean, variance, min(sums.drift / (sums.items * len(mean)), max_drift))


class Beliefs:
    """q(y) and q(θ) for a set of items, given their vote counts."""

    def __init__(self, counts: np.ndarray) -> None:
        self.counts = counts
        scores = np.log(counts + 0.5)
        self.m = self.epsilon = scores - scores.mean(axis=1, keepdims=True)
        self.s = self.t = np.full(counts.shape, 0.1)
        self.probabilities = kernels.softmax(self.epsilon.copy())

    def update(self, prior: Prior, from_clusters: np.ndarray) -> Sums:
        """One E-step. `from_clusters` is each item's Σ_l φ_l."""
        pull = prior.mean / prior.variance + self.epsilon / prior.drift
        precision = 1 / prior.variance + 1 / prior.drift
        self.m, self.s = _ascend(self.m, self.s, self.counts, pull, precision)
        self.epsilon, self.t = _ascend(
            self.epsilon, self.t, from_clusters, self.m / prior.drift, 1 / prior.drift
        )
        self.probabilities = kernels.softmax(self.epsilon.copy())
        drift = float(((self.epsilon - self.m) ** 2 + self.s + self.t).sum())
        return Sums(len(self.m), self.m.sum(axis=0), (self.m**2 + self.s).sum(axis=0), drift)


def estimates(votes: Votes, *, min_variance: float, max_drift: float) -> Iterator[Estimate]:
    for beliefs, _, _ in rounds(votes, min_variance, max_drift):
        yield Estimate(beliefs.probabilities)


def rounds(
    votes: Votes, min_variance: float, max_drift: float
) -> Iterator[tuple[Beliefs, Prior, np.ndarray]]:
    """The beliefs, the prior and β after each round of EM."""
    clusters = cluster_matrix(votes)
    clustering = votes.graph.model[votes.graph.vote_groups :]
    beliefs = Beliefs(class_counts(votes))
    prior = Prior.first(len(votes.classes), min_variance, max_drift)
    beta = np.ones((len(clustering), len(votes.classes)))
    while True:
        from_clusters, cluster_counts = responsibilities(clusters, beliefs.probabilities, beta)
        prior = Prior.fit(beliefs.update(prior, from_clusters), min_variance, max_drift)
        beta = emissions(cluster_counts, clustering)
        yield beliefs, prior, beta


def _ascend(
    mean: np.ndarray,
    variance: np.ndarray,
    counts: np.ndarray,
    pull: np.ndarray,
    precision: np.ndarray | float,
) -> tuple[np.ndarray, np.ndarray]:
    """Solve pull + counts − precision·x = (r/ξ) exp(x + variance/2), then update the variance."""
    with np.errstate(divide="ignore"):  # r = 0 gives −∞, where Wright's ω is 0
        rate = np.log(counts.sum(axis=1) / np.exp(mean + variance / 2).sum(axis=1))
    free = (pull + counts) / precision
    omega = wrightomega(free + variance / 2 + rate[:, None] - np.log(precision))
    return free - omega, 1 / (precision * (1 + omega))
