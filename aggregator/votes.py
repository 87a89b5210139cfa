"""Votes, clusterings and gold labels, encoded once as integer arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from aggregator.errors import InputError
from aggregator.graph import Graph, stable_order


@dataclass(frozen=True, eq=False, repr=False)
class Votes:
    """Build one with `from_codes`. Every code is a position in the matching list of names."""

    items: Sequence[str]
    annotators: Sequence[str]
    classes: Sequence[str]
    clusterings: Sequence[str]
    # One entry a vote, sorted by item, then annotator.
    item: np.ndarray
    annotator: np.ndarray
    label: np.ndarray
    # One entry a cluster membership, sorted by item. Cluster codes count within their clustering.
    cluster_item: np.ndarray
    clustering: np.ndarray
    cluster: np.ndarray
    # One entry an item: its known class, or -1.
    gold: np.ndarray

    @classmethod
    def from_codes(
        cls,
        *,
        items: Sequence[str],
        annotators: Sequence[str],
        classes: Sequence[str],
        item: ArrayLike,
        annotator: ArrayLike,
        label: ArrayLike,
        clusterings: Sequence[str] = (),
        cluster_item: ArrayLike | None = None,
        clustering: ArrayLike | None = None,
        cluster: ArrayLike | None = None,
        gold: ArrayLike | None = None,
    ) -> "Votes":
        """Rows may come in any order. Of a model's repeated answers on an item the last counts.

        The names keep the order given, which changes no result.
        """
        votes = _last_answers(
            _codes("item", item, len(items)),
            _codes("annotator", annotator, len(annotators)),
            _codes("label", label, len(classes)),
        )
        memberships = _last_answers(
            _codes("cluster_item", cluster_item, len(items)),
            _codes("clustering", clustering, len(clusterings)),
            _codes("cluster", cluster, np.iinfo(np.int32).max),
        )
        known = _codes("gold", np.full(len(items), -1) if gold is None else gold, len(classes), -1)
        if len(known) != len(items):
            raise InputError(f"gold has {len(known)} entries for {len(items)} items.")
        return cls(items, annotators, classes, clusterings, *votes, *memberships, known)

    @cached_property
    def graph(self) -> Graph:
        return Graph.of(self)

    @cached_property
    def vote_counts(self) -> np.ndarray:
        """How many votes each item has."""
        return np.bincount(self.item, minlength=len(self.items))

    @cached_property
    def text_order(self) -> np.ndarray:
        """The classes' codes, sorted by name."""
        return np.array(sorted(range(len(self.classes)), key=self.classes.__getitem__))

    def tallies(self) -> np.ndarray:
        """Items by classes: how many votes each class has."""
        shape = (len(self.items), len(self.classes))
        cells = self.item.astype(np.int64) * shape[1] + self.label
        return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)

    def shares(self) -> np.ndarray:
        """Items by classes: each class's share of the votes; uniform where there are none."""
        shares = self.tallies() / np.maximum(self.vote_counts, 1)[:, None]
        shares[self.vote_counts == 0] = 1 / len(self.classes)
        return shares

    def pin_gold(self, probabilities: np.ndarray) -> np.ndarray:
        """Make each gold item certain of its class, in place."""
        known = np.flatnonzero(self.gold >= 0)
        probabilities[known] = 0
        probabilities[known, self.gold[known]] = 1
        return probabilities

    def __repr__(self) -> str:
        return (
            f"Votes({len(self.item)} votes, {len(self.items)} items, "
            f"{len(self.annotators)} annotators, {len(self.classes)} classes, "
            f"{len(self.clusterings)} clusterings)"
        )


def _codes(name: str, values: ArrayLike | None, limit: int, lowest: int = 0) -> np.ndarray:
    # The kernels do not check bounds, so no bad code may pass this point.
    codes = np.asarray(() if values is None else values)
    if codes.ndim != 1 or (len(codes) and codes.dtype.kind not in "iu"):
        raise InputError(f"{name} must be a flat array of integers.")
    if len(codes) and not lowest <= codes.min() <= codes.max() < limit:
        raise InputError(f"{name} holds a code outside {lowest} to {limit - 1}.")
    return codes.astype(np.int32)


def _last_answers(
    item: np.ndarray, model: np.ndarray, answer: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows sorted by item and model, keeping the last of each pair."""
    if not len(item) == len(model) == len(answer):
        raise InputError("The arrays of items, models and answers differ in length.")
    keys = item.astype(np.int64) * (int(model.max(initial=0)) + 1) + model
    order = stable_order(keys)
    keys = keys[order]
    order = order[np.append(keys[:-1] != keys[1:], True)[: len(keys)]]
    return item[order], model[order], answer[order]
