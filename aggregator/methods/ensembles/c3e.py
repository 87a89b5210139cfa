"""C3E (Acharya et al. 2012): vote shares, smoothed over the items that cluster together.

    y_i = (π_i + 2α_i Σ_j s_ij y_j) / (1 + 2α_i Σ_j s_ij),    α_i = α / Σ_j s_ij

π holds the vote shares, and the co-association S = BBᵀ/r₂ is never formed. An item without votes
has no π, and takes the mean of its neighbours.
"""

from collections.abc import Iterator

import numpy as np

from aggregator import kernels
from aggregator.iteration import Estimate
from aggregator.methods.ensembles.memberships import class_shares, cluster_matrix
from aggregator.votes import Votes


def estimates(votes: Votes, *, alpha: float) -> Iterator[Estimate]:
    clusters = cluster_matrix(votes)
    shares = class_shares(votes)
    pull = 2 * alpha / np.maximum(clusters @ clusters.sum(axis=0), 1)[:, None]
    probabilities = votes.pin_gold(votes.shares())
    while True:
        neighbours = clusters @ (clusters.T @ probabilities)
        probabilities = votes.pin_gold(kernels.normalise(shares + pull * neighbours))
        yield Estimate(probabilities)
