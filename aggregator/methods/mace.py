"""MACE (Hovy et al. 2013): annotator w knows the class with probability θ_w, or guesses from ξ_w.

    P(l | k) = θ_w [l = k] + (1 − θ_w) ξ_wl

Variational Bayes, with even classes. It starts from the vote shares, so it needs no restarts.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import digamma

from aggregator import kernels
from aggregator.iteration import Estimate
from aggregator.votes import Votes

KNOWING_PRIOR = 0.5  # Beta, on θ
GUESSING_PRIOR = 10.0  # Dirichlet, on ξ


def estimates(votes: Votes) -> Iterator[Estimate]:
    graph, classes = votes.graph, len(votes.classes)
    given = np.bincount(votes.annotator)
    probabilities = votes.pin_gold(votes.shares())
    odds = np.full(len(graph.model), float(classes))  # θ / ((1 − θ) ξ), one entry a group
    while True:
        hits = np.bincount(graph.group, probabilities[votes.item, votes.label])
        known = hits * odds / (1 + odds)
        all_known = np.bincount(graph.model, known)
        all_guessed = given - all_known
        by_annotator = digamma(all_known + KNOWING_PRIOR) - digamma(all_guessed + KNOWING_PRIOR)
        by_annotator += digamma(all_guessed + classes * GUESSING_PRIOR)
        odds = np.exp(by_annotator[graph.model] - digamma(graph.sizes - known + GUESSING_PRIOR))
        weights = np.log1p(odds)
        scores = kernels.weighted_tallies(votes, weights[graph.group])
        probabilities = votes.pin_gold(kernels.softmax(scores))
        yield Estimate(probabilities, weights)
