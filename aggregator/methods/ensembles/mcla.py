"""The meta-clustering algorithm (Strehl and Ghosh 2003).

The groups are cut into one meta-cluster a class by their Jaccard similarity, here spectrally. An
item's association with a meta-cluster is the share of that meta-cluster's groups that hold it.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from aggregator import kernels
from aggregator.errors import InputError
from aggregator.graph import Graph
from aggregator.iteration import Estimate
from aggregator.methods.ensembles.memberships import class_shares
from aggregator.methods.ensembles.partitions import TINY, embed, hardened, k_means, named
from aggregator.votes import Votes

MOST_PAIRS = 25_000_000


def estimates(votes: Votes) -> Iterator[Estimate]:
    graph, shares = votes.graph, class_shares(votes)
    similarity = _jaccard(graph)
    roots = np.sqrt(similarity.sum(axis=1))[:, None]
    start = kernels.collect(graph, shares) / graph.sizes[:, None]
    # Adding the identity leaves the eigenvectors alone, and no eigenvalue negative.
    points = embed(lambda columns: columns + similarity @ (columns / roots) / roots, roots * start)
    for posteriors in k_means(points, start):
        meta_clusters = hardened(posteriors)
        meta_clusters /= np.maximum(meta_clusters.sum(axis=0), TINY)
        yield named(kernels.normalise(kernels.spread(graph, meta_clusters)), shares)


def _jaccard(graph: Graph) -> csr_array:
    """Groups by groups. Only groups that share an item have an entry."""
    pairs = min(len(graph.sizes) ** 2, int((graph.degrees.astype(np.int64) ** 2).sum()))
    if pairs > MOST_PAIRS:
        raise InputError(
            f"mcla compares at most {MOST_PAIRS:,} pairs of groups, and these votes have up to "
            f"{pairs:,}. hbgf has no such limit."
        )
    shared = (graph.matrix.T @ graph.matrix).tocoo()
    shared.data /= graph.sizes[shared.row] + graph.sizes[shared.col] - shared.data
    shared.data[shared.row == shared.col] = 1e-6  # a full loop would let a tiny group stand alone
    return shared.tocsr()
