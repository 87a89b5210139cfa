"""How far votes agree beyond chance. Only items with two votes or more count."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aggregator.errors import InputError
from aggregator.statistics.tally import Tally
from aggregator.votes import Votes


class Agreement(NamedTuple):
    """None where a figure is undefined: no item has two votes, or those votes are all alike."""

    krippendorff_alpha: float | None = None
    ordinal_alpha: float | None = None
    fleiss_kappa: float | None = None
    agreeing_pairs: float | None = None  # an item's share of agreeing pairs, averaged


def agreement_of(votes: Votes, order: Sequence[str] | None = None) -> Agreement:
    """`order` lists every class from lowest to highest, and asks for the ordinal alpha."""
    ranked = None if order is None else _ranked(votes.classes, order)
    pairable = votes.vote_counts[votes.item] > 1
    if not pairable.any():
        return Agreement()
    tally = Tally.of(votes.item[pairable], votes.label[pairable])
    size, count = votes.vote_counts[tally.item], tally.count
    totals = np.bincount(tally.label, count, len(votes.classes))
    if np.count_nonzero(totals) == 1:
        return Agreement(agreeing_pairs=1.0)

    matches = count * (count - 1) / (size - 1)
    n = totals.sum()
    alpha = 1 - (n - 1) * (n - matches.sum()) / (n**2 - totals @ totals)

    # Every item weighs the same, in the observed agreement and in the chance of it.
    items = np.count_nonzero(votes.vote_counts > 1)
    observed = (matches / size).sum() / items
    chance = np.square(np.bincount(tally.label, count / size) / items).sum()
    kappa = (observed - chance) / (1 - chance)

    ordinal = None if ranked is None else _ordinal_alpha(tally, size, totals, ranked)
    return Agreement(float(alpha), ordinal, float(kappa), float(observed))


def _ranked(classes: Sequence[str], order: Sequence[str]) -> np.ndarray:
    """The classes' codes from lowest to highest."""
    place = {name: place for place, name in enumerate(order)}
    if missing := [name for name in classes if name not in place]:
        raise InputError(f"The order of the classes lacks {missing[0]!r}.")
    return np.argsort([place[name] for name in classes])


def _ordinal_alpha(tally: Tally, size: np.ndarray, totals: np.ndarray, order: np.ndarray) -> float:
    """The ordinal distance is the squared gap between mid-ranks, so alpha compares variances."""
    n = totals.sum()
    ranks = np.empty(len(totals))
    ranks[order] = np.cumsum(totals[order]) - totals[order] / 2 - n / 2
    rank = ranks[tally.label]
    deviation = rank - tally.item_sum(tally.count * rank) / size
    within = (tally.count * deviation**2 * size / (size - 1)).sum()
    return float(1 - (n - 1) * within / (n * (totals @ ranks**2)))
