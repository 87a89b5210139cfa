"""Enhanced Bayesian classifier combination (Li, Rubinstein and Cohn, ICML 2019).

Each class has subtypes, and each annotator a confusion row for every subtype. Mean-field updates:

    ρ_ikm ∝ exp(E log τ_k + E log π_km + Σ_w E log v_wkm(w's answer))

This is one run. Its random start follows an item's votes, so the order of rows changes nothing.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import digamma

from aggregator import kernels
from aggregator.errors import InputError
from aggregator.iteration import Estimate
from aggregator.votes import Votes

HIT_PRIOR, MISS_PRIOR, SUBTYPE_PRIOR = 4.0, 1.0, 0.1
MOST_CELLS = 200_000_000


def estimates(votes: Votes, *, subtypes: int, seed: int) -> Iterator[Estimate]:
    graph, classes = votes.graph, len(votes.classes)
    if (len(votes.items) + len(graph.model)) * classes * subtypes > MOST_CELLS:
        raise InputError(
            f"ebcc's tables would pass their limit of {MOST_CELLS:,} cells. "
            "Use fewer subtypes, or the default method."
        )
    shares = votes.pin_gold(votes.shares())
    beliefs = _start(votes, shares, subtypes, seed)
    first_groups = np.flatnonzero(np.diff(graph.model, prepend=-1))
    own = (np.arange(len(graph.answer)), graph.answer)
    known = np.flatnonzero(votes.gold >= 0)
    ruled_out = np.where(shares[known] > 0, 0, -np.inf).repeat(subtypes, axis=1)
    while True:
        counts = kernels.collect(graph, beliefs).reshape(-1, classes, subtypes)
        totals = np.add.reduceat(counts, first_groups) + HIT_PRIOR + MISS_PRIOR * (classes - 1)
        counts += MISS_PRIOR
        counts[own] += HIT_PRIOR - MISS_PRIOR
        evidence = digamma(counts, out=counts)
        evidence -= digamma(totals)[graph.model]
        scores = kernels.spread(graph, evidence.reshape(len(evidence), -1))
        scores[known] += ruled_out
        beliefs = kernels.softmax(scores, _log_prior(beliefs, shares))
        sizes = kernels.column_sums(beliefs).reshape(classes, subtypes)
        by_class = np.einsum("gkm,km->gk", evidence, kernels.normalise(sizes))
        weights = (by_class[own] - by_class.mean(axis=1)) * classes / max(classes - 1, 1)
        yield Estimate(beliefs.reshape(-1, classes, subtypes).sum(axis=2), weights)


def _log_prior(beliefs: np.ndarray, shares: np.ndarray) -> np.ndarray:
    sizes = kernels.column_sums(beliefs).reshape(shares.shape[1], -1)
    of_class = sizes.sum(axis=1) + SUBTYPE_PRIOR
    by_class = digamma(of_class + kernels.column_sums(shares)) - digamma(of_class)
    return (digamma(sizes + SUBTYPE_PRIOR / sizes.shape[1]) + by_class[:, None]).ravel()


def _start(votes: Votes, shares: np.ndarray, subtypes: int, seed: int) -> np.ndarray:
    """Split each share among the subtypes by a random projection of the item's groups."""
    graph = votes.graph
    fingerprints = np.bincount(graph.group, shares[votes.item, votes.label]) + np.sqrt(graph.sizes)
    frequencies = np.random.default_rng(seed).uniform(10, 100, shares.shape[1] * subtypes)
    noise = kernels.spread(graph, np.sin(np.outer(fingerprints, frequencies)))
    noise /= np.sqrt(graph.degrees)[:, None]
    split = kernels.softmax(noise.reshape(-1, subtypes))
    return (split * shares.reshape(-1, 1)).reshape(len(shares), -1)
