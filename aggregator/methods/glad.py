"""GLAD (Whitehill et al. 2009): w is right on item i with probability σ(α_w exp β_i).

Wrong answers are even over the other classes, and ability α and ease β have N(1, 1) priors. Each
iteration takes one bounded Fisher-scoring step in α and one in β, in place of a full M-step.
"""

from collections.abc import Iterator

import numpy as np

from aggregator import kernels
from aggregator.iteration import Estimate
from aggregator.votes import Votes

LARGEST_STEP = 0.5


def estimates(votes: Votes) -> Iterator[Estimate]:
    graph = votes.graph
    ability, ease = np.ones(len(votes.annotators)), np.ones(len(votes.items))
    wrong_answers = np.log(max(len(votes.classes) - 1, 1))
    probabilities = votes.pin_gold(votes.shares())
    while True:
        right = probabilities[votes.item, votes.label]
        scale = np.exp(ease)[votes.item]
        ability += _step(ability, votes.annotator, right, ability[votes.annotator] * scale, scale)
        logits = ability[votes.annotator] * scale
        ease += _step(ease, votes.item, right, logits, logits)
        weights = ability[votes.annotator] * np.exp(ease)[votes.item] + wrong_answers
        probabilities = votes.pin_gold(kernels.softmax(kernels.weighted_tallies(votes, weights)))
        yield Estimate(probabilities, np.bincount(graph.group, weights) / graph.sizes)


def _step(
    values: np.ndarray, owner: np.ndarray, right: np.ndarray, logits: np.ndarray, slopes: np.ndarray
) -> np.ndarray:
    """`slopes` holds each vote's derivative of its logit by its owner's value."""
    expected = 0.5 + 0.5 * np.tanh(logits / 2)
    gradient = np.bincount(owner, (right - expected) * slopes) - (values - 1)
    information = np.bincount(owner, expected * (1 - expected) * slopes**2) + 1
    # Far from its optimum a saturated logit has almost no curvature, and a full step overshoots.
    information += np.abs(gradient) / LARGEST_STEP
    return gradient / information
