"""Symmetric non-negative factorisation of the co-association (Li, Ding and Jordan 2007).

    minimise ‖S − HHᵀ‖² over H ≥ 0, by H ← H (1/2 + SH / 2HHᵀH)

S = D^(-1/2) AAᵀ D^(-1/2) is the share of models that put two items together. It is never formed.
"""

from collections.abc import Iterator

import numpy as np

from aggregator import kernels
from aggregator.iteration import Estimate
from aggregator.methods.ensembles.memberships import class_shares
from aggregator.methods.ensembles.partitions import TINY, named
from aggregator.votes import Votes


def estimates(votes: Votes) -> Iterator[Estimate]:
    graph, shares = votes.graph, class_shares(votes)
    roots = np.sqrt(graph.degrees)[:, None]

    def associated(columns: np.ndarray) -> np.ndarray:
        return kernels.spread(graph, kernels.collect(graph, columns / roots)) / roots

    factor = kernels.normalise(shares + 0.2 / shares.shape[1])  # a zero would stay zero
    factor *= np.sqrt((factor * associated(factor)).sum() / ((factor.T @ factor) ** 2).sum())
    while True:
        factor *= 0.5 + 0.5 * associated(factor) / (factor @ (factor.T @ factor))
        np.maximum(factor, TINY, out=factor)
        yield named(kernels.normalise(factor.copy()), shares)
