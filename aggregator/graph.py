"""The item-group graph, on which every method works. A group is one (base model, answer) pair."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from aggregator.votes import Votes


@dataclass(frozen=True, eq=False)
class Graph:
    """Who said what. Only groups that hold an item exist.

    Groups are sorted by model, then answer. Annotators come first, so groups[:vote_groups] are
    answers that name a class, and the rest are clusters.
    """

    starts: np.ndarray  # item i belongs to group[starts[i]:starts[i + 1]]
    group: np.ndarray
    model: np.ndarray  # an annotator's code, or len(annotators) + a clustering's code
    answer: np.ndarray  # a class's code, or a cluster's
    vote_groups: int

    @classmethod
    def of(cls, votes: "Votes") -> "Graph":
        item = votes.item
        group, model, answer = pairs(votes.annotator, votes.label)
        vote_groups = len(model)
        if len(votes.cluster_item):
            membership, clustering, cluster = pairs(votes.clustering, votes.cluster)
            item = np.concatenate([item, votes.cluster_item])
            group = np.concatenate([group, membership + vote_groups])
            group = group[np.argsort(item, kind="stable")]
            model = np.concatenate([model, clustering + len(votes.annotators)])
            answer = np.concatenate([answer, cluster])
        degrees = np.bincount(item, minlength=len(votes.items))
        starts = np.concatenate([[0], np.cumsum(degrees)]).astype(np.int32)
        return cls(starts, group, model, answer, vote_groups)

    @cached_property
    def degrees(self) -> np.ndarray:
        """How many groups each item belongs to."""
        return np.diff(self.starts)

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many items each group holds."""
        return np.bincount(self.group, minlength=len(self.model))

    @cached_property
    def members(self) -> tuple[np.ndarray, np.ndarray]:
        """The graph by groups, as (starts, item): group j holds item[starts[j]:starts[j + 1]]."""
        item = np.repeat(np.arange(len(self.degrees), dtype=np.int32), self.degrees)
        return np.append(0, np.cumsum(self.sizes)), item[stable_order(self.group)]

    @cached_property
    def matrix(self) -> "csr_array":
        """A, the sparse 0/1 matrix of items by groups."""
        from scipy.sparse import csr_array

        shape = (len(self.degrees), len(self.model))
        return csr_array((np.ones(len(self.group)), self.group, self.starts), shape=shape)


def pairs(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Number the distinct pairs in sorted order: each row's number, and each number's pair."""
    width = int(second.max(initial=0)) + 1
    distinct, codes = renumber(first.astype(np.int64) * width + second)
    return codes, (distinct // width).astype(np.int32), (distinct % width).astype(np.int32)


def renumber(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct non-negative keys in order, and each key's place among them."""
    if keys.max(initial=0) > 8 * len(keys):
        distinct, codes = np.unique(keys, return_inverse=True)
        return distinct, codes.astype(np.int32)
    present = np.zeros(keys.max(initial=0) + 1, bool)  # dense keys need no sort
    present[keys] = True
    return np.flatnonzero(present), (np.cumsum(present, dtype=np.int32) - 1)[keys]


def stable_order(keys: np.ndarray) -> np.ndarray:
    """A stable argsort. Sorting keys with their positions packed in is several times faster."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        return np.argsort(keys, kind="stable")
    packed = np.left_shift(keys, bits, dtype=np.int64)
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << bits) - 1
    return packed
