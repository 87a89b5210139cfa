"""Cohen's kappa between annotators, each pair on the items that both answered."""

from typing import NamedTuple

import numpy as np
import polars as pl

from aggregator.statistics.answers import Answers

SHOWN = 30  # more would be unreadable, and all pairs would cost quadratic time
FEWEST_SHARED = 5


class Pairs(NamedTuple):
    models: list[int]
    kappa: list[list[float | None]]  # None with too few shared items, or only one class on them
    shared: list[list[int]]  # items


def busiest_pairs(answers: Answers, names: pl.Series) -> Pairs:
    """The most agreeable come first, so that those who stand apart gather at one edge."""
    ranked = pl.DataFrame({"count": answers.counts, "name": names}).with_row_index("model")
    busiest = ranked.filter(pl.col("count") > 0).sort(-pl.col("count"), "name").head(SHOWN)
    models = busiest["model"].to_numpy()
    kappa, shared = kappas(answers, models)
    weight = np.where(np.isnan(kappa), 0, shared)
    typical = np.nansum((kappa + 2) * weight, axis=1) / np.maximum(weight.sum(axis=1), 1)
    order = np.argsort(-typical.round(9), kind="stable")
    cells = np.ix_(order, order)
    known = np.where(np.isnan(kappa), None, kappa)  # type: ignore[call-overload]
    return Pairs(models[order].tolist(), known[cells].tolist(), shared[cells].tolist())


def kappas(answers: Answers, models: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from scipy.sparse import csr_array

    size = len(models)
    place = np.full(answers.models, -1, np.int32)
    place[models] = np.arange(size)
    chosen = np.flatnonzero(place[answers.model] >= 0)
    who, item = place[answers.model[chosen]], answers.item[chosen]

    def marks(rows: np.ndarray, columns: np.ndarray, width: int) -> csr_array:
        ones = np.ones(len(rows), np.int32)
        return csr_array((ones, (rows, columns)), shape=(int(rows.max()) + 1, width))

    alike = marks(answers.tally.cell[chosen], who, size)
    agreed = (alike.T @ alike).toarray()
    # said[a, k, b]: how often a chose class k on an item that b answered too
    labelled = marks(item, who * answers.classes + answers.label[chosen], size * answers.classes)
    said = (labelled.T @ marks(item, who, size)).toarray().reshape(size, answers.classes, size)
    shared = said.sum(axis=1)
    expected = np.einsum("akb,bka->ab", said, said, dtype=float)
    pairs = np.square(shared, dtype=float)
    known = (shared >= FEWEST_SHARED) & (expected < pairs) & ~np.eye(size, dtype=bool)
    kappa = np.full((size, size), np.nan)
    np.divide(agreed * shared - expected, pairs - expected, out=kappa, where=known)
    return kappa, shared
