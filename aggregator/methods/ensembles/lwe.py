"""The locally weighted ensemble (Gao et al. 2008): trust a vote where it fits the clusters.

A vote weighs the Dice overlap between its group and the item's cluster, counted over the items
that both the annotator and the clustering cover. Where an item's mean overlap is under the
threshold, its cluster's mean prediction stands in. The clusterings' predictions are averaged.
"""

from collections.abc import Iterator

import numpy as np

from aggregator.graph import pairs
from aggregator.iteration import Estimate
from aggregator.votes import Votes


def estimates(votes: Votes, *, threshold: float) -> Iterator[Estimate]:
    total = np.zeros((len(votes.items), len(votes.classes)))
    for clustering in range(len(votes.clusterings)):
        members = votes.clustering == clustering
        cluster = np.full(len(votes.items), -1)
        _, cluster[votes.cluster_item[members]] = np.unique(
            votes.cluster[members], return_inverse=True
        )
        total += _predict(votes, cluster, threshold)
    yield Estimate(np.where(total.any(axis=1, keepdims=True), _shares(total), votes.shares()))


def _predict(votes: Votes, cluster: np.ndarray, threshold: float) -> np.ndarray:
    """One clustering's prediction: zeros for the items of which it can say nothing."""
    covered = cluster[votes.item] >= 0
    item, annotator, label = votes.item[covered], votes.annotator[covered], votes.label[covered]
    group, _, _ = pairs(annotator, label)
    both = _repeats(group, cluster[item])
    dice = 2 * both / (_repeats(annotator, label) + _repeats(annotator, cluster[item]))
    weighted = np.zeros((len(votes.items), len(votes.classes)))
    np.add.at(weighted, (item, label), dice)
    overlap = weighted.sum(axis=1) / np.maximum(votes.vote_counts, 1)
    local = votes.pin_gold(_shares(weighted))
    by_cluster = np.zeros((cluster.max() + 2, local.shape[1]))  # the last row is for cluster −1
    np.add.at(by_cluster, cluster, local)
    by_cluster[-1] = 0
    trusted = (overlap > 0) & (overlap >= threshold - 1e-12)
    return np.where(trusted[:, None], local, _shares(by_cluster)[cluster])


def _repeats(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each row, how many rows hold the same pair."""
    codes, _, _ = pairs(first, second)
    return np.bincount(codes)[codes]


def _shares(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-300)
