"""RCM for crowds: items multiply their groups' evidence, where the paper averages it."""

from collections.abc import Iterator

import numpy as np

from aggregator import kernels
from aggregator.iteration import Estimate
from aggregator.votes import Votes


def estimates(votes: Votes, *, alpha: float, eta: float) -> Iterator[Estimate]:
    graph = votes.graph
    shares = votes.shares()
    blend = np.where(votes.vote_counts > 0, 0.5, 0)[:, None]
    anchored = np.arange(graph.vote_groups)
    sums = kernels.collect(graph, votes.pin_gold(shares.copy()))
    while True:
        sums += 1 / len(votes.classes)
        sums[anchored, graph.answer[anchored]] += alpha
        totals = np.zeros((graph.model.max() + 1, sums.shape[1]))
        np.add.at(totals, graph.model, sums)
        pooled = kernels.softmax(
            kernels.spread(graph, np.log(sums / totals[graph.model]) + np.log(sums.sum(axis=0)) / 8)
        )
        probabilities = votes.pin_gold(blend * shares + (1 - blend) * pooled)
        sums = kernels.collect(graph, probabilities)
        yield Estimate(probabilities, group_sums=sums)
