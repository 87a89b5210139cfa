"""Majority vote: an item's probabilities are its vote shares."""

from collections.abc import Iterator

from aggregator.iteration import Estimate
from aggregator.votes import Votes


def estimates(votes: Votes) -> Iterator[Estimate]:
    yield Estimate(votes.shares())
