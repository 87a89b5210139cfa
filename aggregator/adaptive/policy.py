"""The decisions: whether an item retires, how much it wants a vote, and from whom."""

from dataclasses import dataclass

import numpy as np

from aggregator.adaptive.beliefs import Beliefs
from aggregator.adaptive.reliabilities import Reliabilities

HELP_SHARE = 0.35  # how far an item's worth follows this vote's help, against the item's doubt
CHECK_EVERY = 8  # of the items that rest on an unknown voice, one in so many is checked at once


@dataclass(frozen=True)
class Rules:
    """`fewest` and `most` count people's votes. With a target of 1 no item is ever sure."""

    target: float = 0.9
    fewest: int = 0
    most: int = 7


def sure(beliefs: Beliefs, rules: Rules, labels: np.ndarray | None = None) -> np.ndarray:
    """Whether each item has reached the target, on a known voice or on two people's at least.

    `labels` are a full run's, from the same votes. They are what users get, so an item whose
    belief points to another class is not sure.
    """
    reached = (beliefs.confidence >= rules.target) & (beliefs.backing >= 1) & (rules.target < 1)
    if labels is None:
        return reached
    return reached & (labels == beliefs.probabilities.argmax(axis=1))


def retired(beliefs: Beliefs, rules: Rules, labels: np.ndarray | None = None) -> np.ndarray:
    """Whether each item takes no more votes."""
    done = sure(beliefs, rules, labels) & (beliefs.paid >= rules.fewest)
    return done | (beliefs.paid >= rules.most)


def priority(beliefs: Beliefs, rules: Rules) -> np.ndarray:
    """How much each item wants a vote from anyone: what is owed first, then the most doubtful."""
    # Items without a vote stay level, however the prior moves.
    return _owed(beliefs, rules) + _doubt(beliefs) * (beliefs.voices > 0)


def worth(
    beliefs: Beliefs, rules: Rules, reliabilities: Reliabilities, annotator: np.ndarray
) -> np.ndarray:
    """The worth of a vote on each item by `annotator`: one code for all items, or one for each.

    Help alone looks one vote ahead, and neglects items that need two. Doubt alone is blind to
    who votes. Their weighted geometric mean beats both.
    """
    helps = expected_help(beliefs, reliabilities, annotator)
    return _owed(beliefs, rules) + _doubt(beliefs) ** (1 - HELP_SHARE) * helps**HELP_SHARE


def expected_help(
    beliefs: Beliefs, reliabilities: Reliabilities, annotator: np.ndarray
) -> np.ndarray:
    """How far the annotator's vote is expected to lower each item's Brier score, 1 - Σp²."""
    p = beliefs.probabilities
    skill = reliabilities.skill[annotator][:, None]
    guessed = (1 - skill) * reliabilities.guesses(annotator[:, None], np.arange(p.shape[1]))
    # Answer a comes with chance q = skill p_a + guessed_a, and moves p by skill p_a (e_a - p) / q.
    knew = skill * p
    distances = np.maximum(1 - 2 * p + (p * p).sum(axis=1, keepdims=True), 0)
    return (knew * knew * distances / (knew + guessed)).sum(axis=1)


def _doubt(beliefs: Beliefs) -> np.ndarray:
    return 1 - beliefs.probabilities.max(axis=1)


def _owed(beliefs: Beliefs, rules: Rules) -> np.ndarray:
    """2 for a spot check, 1 for an item that lacks its fewest votes. Doubt and help are below 1.

    Without spot checks, no votes would overlap until every item had its first.
    """
    unvoted = beliefs.voices == 0
    check = (beliefs.backing < 1) & ~unvoted & (beliefs.numbers % CHECK_EVERY == 0)
    return np.maximum(2 * check, unvoted | (beliefs.paid < rules.fewest))
