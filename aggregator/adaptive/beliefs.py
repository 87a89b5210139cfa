"""What the votes so far say about each item."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aggregator.adaptive.reliabilities import Reliabilities

SHARED_ERROR = 0.4  # the correlation assumed between votes on one item


@dataclass(frozen=True, eq=False)
class Beliefs:
    """Arrays have one entry an item."""

    prior: np.ndarray
    numbers: np.ndarray  # any whole numbers that tell the items apart, and do not change
    evidence: np.ndarray  # items by classes: the weights of the votes for each
    squares: np.ndarray  # the sum of those weights' squares
    voices: np.ndarray  # all votes
    paid: np.ndarray  # people's votes
    backing: np.ndarray  # 1 for a known voice, a half for an unknown person's, 0 for another model

    def __add__(self, more: "Beliefs") -> "Beliefs":
        """The beliefs after further votes on the same items."""
        return Beliefs(self.prior, self.numbers, *map(np.add, self._sums(), more._sums()))

    def take(self, positions: np.ndarray) -> "Beliefs":
        return Beliefs(self.prior, *(each[positions] for each in (self.numbers, *self._sums())))

    def _sums(self) -> tuple[np.ndarray, ...]:
        return self.evidence, self.squares, self.voices, self.paid, self.backing

    @cached_property
    def probabilities(self) -> np.ndarray:
        """If annotators erred independently. Good for ranking items, too bold for retiring them."""
        return distribution(np.log(self.prior) + self.evidence)

    @cached_property
    def confidence(self) -> np.ndarray:
        """The chance that the likeliest class is right.

        A hard item misleads many annotators alike, so n votes count as n / (1 + ρ (n - 1)).
        Here n is their effective number, to which a vote without weight adds nothing.
        """
        effective = self.evidence.sum(axis=1) ** 2 / (self.squares + 1e-300)
        discount = 1 + SHARED_ERROR * np.maximum(effective - 1, 0)
        return distribution((np.log(self.prior) + self.evidence) / discount[:, None]).max(axis=1)


def believe(
    reliabilities: Reliabilities,
    numbers: np.ndarray,
    item: np.ndarray,
    annotator: np.ndarray,
    label: np.ndarray,
) -> Beliefs:
    """The last three arrays hold codes, one entry a vote. `item` is a position in `numbers`."""
    items = len(numbers)
    prior, person = reliabilities.prior, reliabilities.person[annotator]
    weights = reliabilities.weights(annotator, label)
    return Beliefs(
        prior,
        numbers,
        evidence=tally((items, len(prior)), item, label, weights),
        squares=np.bincount(item, weights * weights, items),
        voices=np.bincount(item, minlength=items),
        paid=np.bincount(item[person], minlength=items),
        backing=np.bincount(item, np.maximum(reliabilities.known[annotator], person / 2), items),
    )


def tally(
    shape: tuple[int, int], item: np.ndarray, label: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    cells = np.multiply(item, shape[1], dtype=np.int64) + label
    return np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)


def distribution(scores: np.ndarray) -> np.ndarray:
    """Rows of log scores as probabilities. Plain numpy, so that a web server loads no compiler."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
