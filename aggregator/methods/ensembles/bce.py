"""Bayesian cluster ensembles (Wang, Shan and Banerjee 2009).

A latent Dirichlet allocation whose documents are items and whose words are the models' answers,
with one topic-word table β for each model. Variational EM:

    φ_ij ∝ exp ψ(γ_i) · β_j,    γ_i = α + Σ_j φ_ij,    β_j ∝ Σ_i φ_ij

and a Newton step for α.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import digamma, polygamma

from aggregator import kernels
from aggregator.iteration import Estimate
from aggregator.methods.ensembles.memberships import class_shares, emissions, responsibilities
from aggregator.methods.ensembles.partitions import named
from aggregator.votes import Votes

ALPHA_RANGE = (0.01, 1000)


def estimates(votes: Votes, *, alpha: float) -> Iterator[Estimate]:
    graph, shares = votes.graph, class_shares(votes)
    start = votes.pin_gold(votes.shares())
    prior = np.full(len(votes.classes), alpha)
    beta = emissions(kernels.collect(graph, start), graph.model)
    expected = digamma(prior + graph.degrees[:, None] * start)
    while True:
        topics, words = responsibilities(graph.matrix, kernels.softmax(expected), beta)
        gamma = prior + topics
        expected = digamma(gamma)
        beta = emissions(words, graph.model)
        if len(prior) > 1:
            prior = newton_step(prior, expected.mean(axis=0) - digamma(gamma.sum(axis=1)).mean())
        yield named(kernels.normalise(gamma), shares)


def newton_step(alpha: np.ndarray, mean_logs: np.ndarray) -> np.ndarray:
    """Toward the Dirichlet with these E[log θ]. The Hessian is a diagonal plus a constant."""
    gradient = digamma(alpha.sum()) - digamma(alpha) + mean_logs
    diagonal = -polygamma(1, alpha)
    shift = (gradient / diagonal).sum() / (1 / polygamma(1, alpha.sum()) + (1 / diagonal).sum())
    stepped = alpha - (gradient - shift) / diagonal
    return np.maximum(stepped, alpha / 2).clip(*ALPHA_RANGE)
