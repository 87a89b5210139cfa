"""The Bayesian weighted average of Li, Rubinstein and Cohn (WWW 2019), each class against the rest.

    v_wk = (a + votes of w) / (a ε + Σ_i (z_ik − y_iwk)²)
    z_ik = (μ_k + Σ_w v_wk y_iwk) / (1 + Σ_w v_wk)

y is a vote as a one-hot row, μ is the mean of z, and ε is the error rate around the vote shares.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from aggregator import kernels
from aggregator.iteration import Estimate
from aggregator.votes import Votes

PRIOR_VOTES = 15.0  # a


def estimates(votes: Votes) -> Iterator[Estimate]:
    graph, classes = votes.graph, len(votes.classes)
    voters = csr_array((np.ones(len(votes.item)), votes.annotator, graph.starts))
    given, own = np.bincount(votes.annotator)[:, None], (graph.model, graph.answer)
    scores = votes.pin_gold(votes.shares())
    spread = votes.vote_counts @ (scores * (1 - scores)).sum(axis=1) / (len(votes.item) * classes)
    error_rate = max(4 * (1 - 1 / classes) * spread, 1e-3)
    while True:
        errors = voters.T @ scores**2
        errors[own] += np.bincount(graph.group, 1 - 2 * scores[votes.item, votes.label])
        precision = (PRIOR_VOTES + given) / (PRIOR_VOTES * error_rate + errors)
        support = kernels.weighted_tallies(votes, precision[own][graph.group])
        scores = votes.pin_gold((scores.mean(axis=0) + support) / (1 + voters @ precision))
        yield Estimate(kernels.normalise(scores.copy()), precision[own])
