"""Real votes, sold to the adaptive policy one at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from aggregator import Votes, adaptive, aggregate

ITEMS_PER_RUN = 8  # the reliabilities are learnt again after one vote for every so many items
ITEMS_PER_ROUND = 100  # and votes are bought in rounds of one for every so many


class Market:
    """Each item's votes wait in a seeded order. Who is next is free to see; a label is not."""

    def __init__(self, votes: Votes, seed: int) -> None:
        self._votes = votes
        random = np.random.default_rng(seed)
        self._order = np.lexsort((random.random(len(votes.item)), votes.item))
        self._first = np.cumsum(votes.vote_counts) - votes.vote_counts
        self.bought = np.zeros(len(votes.items), int)

    def in_stock(self) -> np.ndarray:
        return self.bought < self._votes.vote_counts

    def next_annotators(self, items: np.ndarray) -> np.ndarray:
        return self._votes.annotator[self._next(items)]

    def buy(self, items: np.ndarray) -> np.ndarray:
        labels = self._votes.label[self._next(items)]
        self.bought[items] += 1
        return labels

    def owned(self) -> Votes:
        votes = self._votes
        place = np.arange(len(votes.item)) - self._first[votes.item]
        rows = self._order[place < self.bought[votes.item]]
        return Votes.from_codes(
            items=votes.items,
            annotators=votes.annotators,
            classes=votes.classes,
            item=votes.item[rows],
            annotator=votes.annotator[rows],
            label=votes.label[rows],
        )

    def _next(self, items: np.ndarray) -> np.ndarray:
        return self._order[self._first[items] + self.bought[items]]


@dataclass
class Replay:
    market: Market
    rules: adaptive.Rules

    def review(self) -> tuple[adaptive.Reliabilities, adaptive.Beliefs]:
        """What the live queue does after a full run."""
        votes = self.market.owned()
        learnt = adaptive.learn(votes)
        numbers = np.arange(len(votes.items))
        return learnt, adaptive.believe(learnt, numbers, votes.item, votes.annotator, votes.label)

    def spend(self, budget: int, labels: np.ndarray | None = None) -> int:
        """Buy until `budget` votes are owned in all, or no item is open. Returns the new votes."""
        before = self.market.bought.sum()
        while (left := budget - self.market.bought.sum()) > 0:
            batch = min(left, len(self.market.bought) // ITEMS_PER_RUN + 1)
            if not sum(self._rounds(batch, labels)):
                break
            labels = None
        return int(self.market.bought.sum() - before)

    def finish(self) -> np.ndarray:
        """Buy until a full run brings no item back, and return that run's labels."""
        labels, unlimited = None, np.iinfo(int).max
        while self.spend(unlimited, labels):
            labels = aggregate(self.market.owned()).label_codes
        return np.asarray(labels)

    def _rounds(self, votes: int, labels: np.ndarray | None) -> Iterator[int]:
        learnt, beliefs = self.review()
        size = len(beliefs.numbers) // ITEMS_PER_ROUND + 1
        for spent in range(0, votes, size):
            is_open = ~adaptive.retired(beliefs, self.rules, None if spent else labels)
            items = np.flatnonzero(is_open & self.market.in_stock())
            annotators = self.market.next_annotators(items)
            worth = adaptive.worth(beliefs.take(items), self.rules, learnt, annotators)
            best = np.argsort(-worth, kind="stable")[: min(size, votes - spent)]
            items, annotators = items[best], annotators[best]
            answers = self.market.buy(items)
            beliefs += adaptive.believe(learnt, beliefs.numbers, items, annotators, answers)
            yield len(items)
