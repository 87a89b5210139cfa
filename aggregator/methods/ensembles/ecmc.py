"""Ensemble clustering by matrix completion (Yi et al. 2012).

Pairs of items on which the models mostly agree are observed as 1 or 0, and the rest are unknown.
Robust completion, minimise ‖L‖_* + λ‖observed − L‖₁ with λ = 1/√n, fills the matrix in, and
spectral clustering cuts it. Items with the same answers share one weighted row, which gives the
same solution; time is cubic in the number of such patterns.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from aggregator.errors import InputError
from aggregator.graph import Graph
from aggregator.iteration import Estimate
from aggregator.methods.ensembles.memberships import class_shares
from aggregator.methods.ensembles.partitions import embed, k_means, named
from aggregator.votes import Votes

MOST_PATTERNS = 1_500
MOST_STEPS = 100
FALLBACK = 0.01  # of the raw co-association, for patterns that completion erases as noise


def estimates(votes: Votes, *, apart: float, together: float) -> Iterator[Estimate]:
    if apart >= together:
        raise InputError(f"apart must be less than together, not {apart} against {together}.")
    pattern, examples = _patterns(votes.graph)
    repeats = np.bincount(pattern)
    agreement, compared = _co_association(votes.graph, examples)
    observed = compared & ((agreement <= apart) | (agreement >= together))
    completed = complete((agreement >= together).astype(float), observed, repeats)
    affinity = completed.clip(0, 1) + FALLBACK * agreement
    degrees = affinity @ repeats
    scale = np.sqrt(repeats / degrees)
    walk = (np.eye(len(scale)) + affinity * np.outer(scale, scale)) / 2  # no negative eigenvalue
    shares = class_shares(votes)
    start = np.zeros((len(repeats), shares.shape[1]))
    np.add.at(start, pattern, shares)
    points = embed(walk.dot, start / scale[:, None])
    for memberships in k_means(points[pattern], shares):
        yield named(memberships, shares)


def complete(target: np.ndarray, observed: np.ndarray, repeats: np.ndarray) -> np.ndarray:
    """L, by the inexact augmented Lagrangian method. Row i stands for repeats[i] equal rows."""
    weights = np.sqrt(np.outer(repeats, repeats))
    target = target * weights
    penalty = observed * weights / np.sqrt(repeats.sum())
    size = np.linalg.norm(target)
    step = 1 / size
    errors, dual = np.zeros_like(target), np.zeros_like(target)
    for _ in range(MOST_STEPS):
        values, vectors = np.linalg.eigh(target - errors + dual / step)
        kept = np.abs(values) > 1 / step
        low_rank = vectors[:, kept] * _shrink(values[kept], 1 / step) @ vectors[:, kept].T
        errors = _shrink(target - low_rank + dual / step, penalty / step)
        residual = target - low_rank - errors
        if np.linalg.norm(residual) < 1e-5 * size:
            break
        dual += step * residual
        step *= 1.2
    return low_rank / weights


def _shrink(values: np.ndarray, by: np.ndarray | float) -> np.ndarray:
    return values - np.clip(values, -by, by)


def _patterns(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Each item's pattern of answers, and the first item of each pattern."""
    seen: dict[bytes, int] = {}
    pattern = []
    for start, end in pairwise(graph.starts.tolist()):
        pattern.append(seen.setdefault(graph.group[start:end].tobytes(), len(seen)))
        if len(seen) > MOST_PATTERNS:
            raise InputError(
                f"ecmc handles at most {MOST_PATTERNS:,} distinct patterns of answers, and these "
                "items have more. hbgf and snnmf have no such limit."
            )
    return np.array(pattern), np.unique(pattern, return_index=True)[1]


def _co_association(graph: Graph, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the models that cover both items, the share that agree; and whether there are any."""
    answers = graph.matrix[items]
    models = csr_array((answers.data, graph.model[answers.indices], answers.indptr))
    both = (models @ models.T).toarray()
    return (answers @ answers.T).toarray() / np.maximum(both, 1), both > 0
