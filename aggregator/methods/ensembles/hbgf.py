"""The hybrid bipartite graph formulation (Fern and Brodley 2004).

A spectral cut of the item-group graph: k-means on the leading left singular vectors of
D_items^(-1/2) A D_groups^(-1/2).
"""

from collections.abc import Iterator

import numpy as np

from aggregator import kernels
from aggregator.iteration import Estimate
from aggregator.methods.ensembles.memberships import class_shares
from aggregator.methods.ensembles.partitions import embed, k_means, named
from aggregator.votes import Votes


def estimates(votes: Votes) -> Iterator[Estimate]:
    graph, shares = votes.graph, class_shares(votes)
    roots = np.sqrt(graph.degrees)[:, None]

    def multiply(columns: np.ndarray) -> np.ndarray:
        by_group = kernels.collect(graph, columns / roots) / graph.sizes[:, None]
        return kernels.spread(graph, by_group) / roots

    for memberships in k_means(embed(multiply, roots * shares), shares):
        yield named(memberships, shares)
