"""The one-coin model: annotator w is right with probability a_w, and otherwise errs evenly.

a_w = mean of u_il over w's votes (i, l)
u_ik ∝ p_k exp Σ_{w voted k} log(a_w (c − 1) / (1 − a_w))
"""

from collections.abc import Iterator

import numpy as np

from aggregator import kernels
from aggregator.iteration import Estimate
from aggregator.votes import Votes

# Pseudo-votes, which keep an annotator with a short clean record from being infallible.
HITS, MISSES = 0.3, 0.1


def estimates(votes: Votes) -> Iterator[Estimate]:
    given = np.bincount(votes.annotator)
    probabilities = votes.pin_gold(votes.shares())
    while True:
        hits = np.bincount(votes.annotator, probabilities[votes.item, votes.label])
        weights = np.log((hits + HITS) / (given - hits + MISSES) * max(len(votes.classes) - 1, 1))
        scores = kernels.weighted_tallies(votes, weights[votes.annotator])
        log_prior = np.log(kernels.column_sums(probabilities) + 1)
        probabilities = votes.pin_gold(kernels.softmax(scores, log_prior))
        yield Estimate(probabilities, weights[votes.graph.model])
