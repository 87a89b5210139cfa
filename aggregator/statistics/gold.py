"""Accuracy on gold labels, each scored by a run that was not told it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from aggregator import aggregate
from aggregator.metrics import credit
from aggregator.result import Result
from aggregator.statistics.annotators import wilson

MOST_FOLDS = 5
WORK = 2e7  # for all folds together, in answers × classes × iterations
LONG_RUN = 2e8  # by the same measure; a fold of such a run stops early
BRIEF_ITERATIONS = 20  # later ones move few labels


class GoldAccuracy(NamedTuple):
    accuracy: float
    low: float
    high: float
    items: int
    folds: int


def gold_accuracy(result: Result, gold: np.ndarray) -> GoldAccuracy | None:
    """Over the gold items that have votes. A large job has one fold, which hides all its gold."""
    votes = result.votes
    scored = np.flatnonzero((gold >= 0) & (votes.vote_counts > 0))
    if not len(scored):
        return None
    work = len(votes.graph.group) * len(votes.classes) * len(result.trace)
    folds = int(np.clip(WORK // work, 1, min(MOST_FOLDS, len(scored))))
    params = dict(result.params)
    if work > LONG_RUN:
        params["iterations"] = min(params["iterations"], BRIEF_ITERATIONS)
    if folds > 1:  # dealt by class and key, so that the order of rows changes nothing
        keys = pl.DataFrame(
            {"gold": gold[scored], "key": [votes.items[i] for i in scored.tolist()]}
        )
        scored = scored[keys.select(pl.arg_sort_by("gold", "key")).to_series().to_numpy()]

    hits = 0.0
    for fold in range(folds):
        hidden, known = scored[fold::folds], votes.gold.copy()
        known[hidden] = -1
        blind = aggregate(replace(votes, gold=known), result.method, **params)
        hits += credit(blind.probabilities[hidden], gold[hidden]).sum()
    accuracy = np.array(hits / len(scored))
    low, high = wilson(accuracy, np.array(len(scored)))
    return GoldAccuracy(float(accuracy), float(low), float(high), len(scored), folds)
