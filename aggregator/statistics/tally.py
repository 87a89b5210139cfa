"""Votes counted by item and class, kept sparse so that a thousand classes cost nothing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aggregator.graph import pairs


@dataclass(frozen=True, eq=False)
class Tally:
    """A cell is an (item, class) pair that has votes. Cells are sorted by item."""

    cell: np.ndarray  # one entry a vote
    item: np.ndarray  # the rest have one entry a cell
    label: np.ndarray
    count: np.ndarray

    @classmethod
    def of(cls, item: np.ndarray, label: np.ndarray) -> "Tally":
        cell, cell_item, cell_label = pairs(item, label)
        return cls(cell, cell_item, cell_label, np.bincount(cell))

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.flatnonzero(np.diff(self.item, prepend=-1))

    @cached_property
    def _owner(self) -> np.ndarray:
        return np.cumsum(np.diff(self.item, prepend=-1) > 0) - 1

    def item_sum(self, by_cell: np.ndarray) -> np.ndarray:
        """For each cell, the sum over its item's cells."""
        return np.bincount(self._owner, by_cell)[self._owner]

    def item_max(self, by_cell: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(by_cell, self._starts)[self._owner]

    def best_rival(self, by_cell: np.ndarray) -> np.ndarray:
        """For each cell, the highest value among its item's other cells, or 0 without any."""
        highest = self.item_max(by_cell)
        leads = by_cell == highest
        alone = leads & (self.item_sum(leads) == 1)
        return np.where(alone, self.item_max(np.where(leads, 0, by_cell)), highest)
