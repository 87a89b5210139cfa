"""Dawid and Skene (1979): EM for a confusion matrix per annotator.

    π_w(l | k) ∝ Σ_i u_ik [w gave i the answer l] + smoothing
    u_ik ∝ p_k Π_w π_w(w's answer | k)

Only answers that an annotator gave have a row, so the tables are groups by classes.
"""

from collections.abc import Iterator

import numpy as np

from aggregator import kernels
from aggregator.iteration import Estimate
from aggregator.votes import Votes


def estimates(votes: Votes, *, smoothing: float) -> Iterator[Estimate]:
    graph, classes = votes.graph, len(votes.classes)
    own = (np.arange(len(graph.answer)), graph.answer)
    probabilities = votes.pin_gold(votes.shares())
    table = kernels.collect(graph, probabilities)
    while True:
        _to_confusions(table, graph.model, smoothing)
        others = (table.sum(axis=1) - table[own]) / max(classes - 1, 1)
        weights = np.log(table[own] / np.maximum(others, 1e-12))
        scores = kernels.spread(graph, np.log(table, out=table))
        scores = kernels.softmax(scores, np.log(kernels.column_sums(probabilities) + smoothing))
        probabilities = votes.pin_gold(scores)
        yield Estimate(probabilities, weights, kernels.collect(graph, probabilities, out=table))


@kernels.kernel
def _to_confusions(counts: np.ndarray, annotator: np.ndarray, smoothing: float) -> None:
    """Divide each group's counts by its annotator's, in place. Groups are sorted by annotator."""
    classes = counts.shape[1]
    totals, first = np.full(classes, classes * smoothing), 0
    for last in range(len(counts)):
        for column in range(classes):
            totals[column] += counts[last, column]
        if last + 1 == len(counts) or annotator[last + 1] != annotator[last]:
            for group in range(first, last + 1):
                for column in range(classes):
                    counts[group, column] = (counts[group, column] + smoothing) / totals[column]
            totals[:], first = classes * smoothing, last + 1
