"""Consensus maximisation, as Xie et al. (KDD 2014) give it in their Eq. 1 and 2.

    q_j = (Σ_i a_ij u_i + α k_j y_j) / (Σ_i a_ij + α k_j)
    u_i = (Σ_j a_ij q_j + β h_i f_i) / (Σ_j a_ij + β h_i)

k_j is 1 where group j names a class y_j, and h_i is 1 where item i has a gold class f_i.
"""

from collections.abc import Iterator

import numpy as np

from aggregator import kernels
from aggregator.iteration import Estimate
from aggregator.votes import Votes

GOLD_PULL = 8.0  # β


def estimates(votes: Votes, *, alpha: float) -> Iterator[Estimate]:
    sums = uniform_sums(votes)
    while True:
        probabilities = consensus_step(votes, sums, alpha)
        sums = kernels.collect(votes.graph, probabilities)
        yield Estimate(probabilities, group_sums=sums)


def uniform_sums(votes: Votes) -> np.ndarray:
    """AᵀU for the uniform start."""
    return np.outer(votes.graph.sizes, np.full(len(votes.classes), 1 / len(votes.classes)))


def consensus_step(votes: Votes, sums: np.ndarray, alpha: float) -> np.ndarray:
    """The next U from AᵀU, which is overwritten."""
    graph = votes.graph
    anchored = np.arange(graph.vote_groups)
    sums[anchored, graph.answer[anchored]] += alpha
    pooled = kernels.spread(graph, kernels.normalise(sums))
    known = np.flatnonzero(votes.gold >= 0)
    pooled[known, votes.gold[known]] += GOLD_PULL
    return kernels.normalise(pooled)
