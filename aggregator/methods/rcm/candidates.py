"""The classes that are in the running for each item: those that it was voted into.

Working on these alone, and on the confusion cells that they touch, keeps time and memory in
proportion to the votes, however many classes and annotators there are.
"""

from dataclasses import dataclass

import numpy as np

from aggregator.graph import Graph, renumber
from aggregator.kernels import kernel
from aggregator.votes import Votes

LEAST_SUPPORT = 0.05  # as a share of the leading class's; it matters only past 20 votes an item
GOLD_PRIOR_VOTES = 4.0  # an annotator's record on gold starts with this many, 3 in 4 right
LEAST_TRUST = 0.1


@dataclass(frozen=True, eq=False)
class Candidates:
    starts: np.ndarray  # item i has the candidates starts[i]:starts[i + 1]
    label: np.ndarray
    share: np.ndarray  # of the item's votes, weighted by their annotators' record on gold
    # Links each candidate to one cell for each vote on its item. A cell pairs the vote's group
    # (`model`) with the candidate's class (`answer`).
    cells: Graph

    @classmethod
    def of(cls, votes: Votes) -> "Candidates":
        """A gold item's one candidate is its class."""
        graph, classes = votes.graph, len(votes.classes)
        starts, label, share = _shortlist(
            graph.starts, votes.label, votes.annotator, _trust(votes), votes.gold, classes
        )
        item = np.repeat(np.arange(len(votes.items), dtype=np.int32), np.diff(starts))
        links = np.concatenate([[0], np.cumsum(graph.degrees[item])])
        keys = _cell_keys(graph.starts, graph.group, item, label, classes, links[-1])
        distinct, cell = renumber(keys)
        group, answer = (part.astype(np.int32) for part in np.divmod(distinct, classes))
        return cls(starts, label, share, Graph(links, cell, group, answer, len(distinct)))


def _trust(votes: Votes) -> np.ndarray:
    """Each annotator's log odds on gold, so that a few known labels can overrule a majority."""
    tested = np.flatnonzero((votes.gold >= 0)[votes.item])
    right = votes.label[tested] == votes.gold[votes.item[tested]]
    hits, misses = (
        np.bincount(votes.annotator[rows], minlength=len(votes.annotators))
        for rows in (tested[right], tested[~right])
    )
    odds = (hits + 0.75 * GOLD_PRIOR_VOTES) / (misses + 0.25 * GOLD_PRIOR_VOTES)
    return np.maximum(np.log(odds * (len(votes.classes) - 1)), LEAST_TRUST)


@kernel
def _shortlist(
    starts: np.ndarray,
    label: np.ndarray,
    annotator: np.ndarray,
    trust: np.ndarray,
    gold: np.ndarray,
    classes: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    offsets = np.zeros(len(starts), np.int32)
    labels, shares = np.empty(len(label), np.int32), np.empty(len(label))
    tally = np.zeros(classes)
    end = 0
    for item in range(len(gold)):
        if gold[item] >= 0:
            labels[end], shares[end] = gold[item], 1.0
            end += 1
        else:
            most, total = 0.0, 0.0
            for vote in range(starts[item], starts[item + 1]):
                tally[label[vote]] += trust[annotator[vote]]
                most = max(most, tally[label[vote]])
            for vote in range(starts[item], starts[item + 1]):
                if tally[label[vote]] >= LEAST_SUPPORT * most:
                    labels[end], shares[end] = label[vote], tally[label[vote]]
                    total += shares[end]
                    end += 1
                tally[label[vote]] = 0
            for candidate in range(offsets[item], end):
                shares[candidate] /= total
        offsets[item + 1] = end
    return offsets, labels[:end].copy(), shares[:end].copy()


@kernel
def _cell_keys(
    starts: np.ndarray,
    group: np.ndarray,
    item: np.ndarray,
    label: np.ndarray,
    classes: int,
    links: int,
) -> np.ndarray:
    keys = np.empty(links, np.int64)
    link = 0
    for candidate in range(len(item)):
        for vote in range(starts[item[candidate]], starts[item[candidate] + 1]):
            keys[link] = group[vote] * np.int64(classes) + label[candidate]
            link += 1
    return keys
