"""One site's votes and clusterings, and the digests by which sites find what they share."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import block_array, csgraph

from aggregator.formats.labels import spellings
from aggregator.frames import codes
from aggregator.methods.ensembles.memberships import cluster_matrix
from aggregator.result import Result
from aggregator.votes import Votes

VOTE_COLUMNS = ("item", "worker", "label")
CLUSTER_COLUMNS = ("item", "clustering", "cluster")


class Holdings:
    """`votes` and `clusters` are frames of text, as `formats.read` gives them.

    All sites must have the same `secret`. With `own_items`, this site vouches that no other holds
    its items, and sends nothing that concerns a single item.
    """

    def __init__(
        self,
        votes: pl.DataFrame | None,
        clusters: pl.DataFrame | None = None,
        *,
        secret: str = "",
        own_items: bool = False,
    ) -> None:
        self.votes, names = _encode(_table(votes, VOTE_COLUMNS), _table(clusters, CLUSTER_COLUMNS))
        self.clusters = cluster_matrix(self.votes)
        self.clustering = self.votes.graph.model[self.votes.graph.vote_groups :]
        links = block_array([[None, self.clusters], [self.clusters.T, None]])
        self.component = csgraph.connected_components(links)[1]  # of the items, then the clusters

        key = hashlib.blake2b(secret.encode()).digest()
        items = _digests(key, () if own_items else self.votes.items)
        self.item_order = np.argsort(items)  # digests leave sorted, to hide the file's order
        self.description: dict[str, Any] = {
            "classes": list(self.votes.classes),
            "secret_check": _digests(key, ["\0"])[0],
            "items": sorted(items),
            "clusterings": _digests(key, names["clustering"]),
            "clusters": _digests(key, names["clustering"] + "\0" + names["cluster"]),
        }

    def in_classes(self, classes: Sequence[str]) -> Votes:
        """The votes, with their labels as codes among all sites' classes."""
        spelled = spellings(dict.fromkeys(self.votes.classes, 1), classes)
        moved = np.array([classes.index(spelled[own]) for own in self.votes.classes], np.int32)
        return replace(self.votes, classes=classes, label=moved[self.votes.label])


class SiteResult(Result):
    """The consensus on one site's items. Vote counts and statuses take in every site's votes."""

    def __init__(
        self,
        params: dict[str, Any],
        converged: bool,
        votes: Votes,
        probabilities: np.ndarray,
        all_votes: np.ndarray,
        reached: np.ndarray,
    ) -> None:
        vars(self).update(method="bc3e", params=params, converged=converged, trace=[], report=None)
        vars(self).update(votes=votes, probabilities=probabilities)
        self._all_votes, self._reached = all_votes, reached

    @property
    def vote_counts(self) -> np.ndarray:
        return self._all_votes

    @property
    def weights(self) -> np.ndarray:
        return np.ones(len(self.votes.graph.model))

    @property
    def _unlabelled(self) -> np.ndarray:
        return (self._tied | ~self._reached) & (self._all_votes == 0)


def _table(frame: pl.DataFrame | None, columns: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame(schema=dict.fromkeys(columns, pl.String)) if frame is None else frame


def _encode(votes: pl.DataFrame, clusters: pl.DataFrame) -> tuple[Votes, pl.DataFrame]:
    """The votes as codes, and the names of the graph's clusters in the graph's order."""
    items = pl.concat([votes["item"], clusters["item"]]).unique(maintain_order=True)
    workers, labels = (votes[column].unique().sort() for column in ("worker", "label"))
    clusterings, ids = (clusters[column].unique().sort() for column in ("clustering", "cluster"))
    encoded = Votes.from_codes(
        items=items.to_list(),
        annotators=workers.to_list(),
        classes=labels.to_list(),
        clusterings=clusterings.to_list(),
        item=codes(votes["item"], items),
        annotator=codes(votes["worker"], workers),
        label=codes(votes["label"], labels),
        cluster_item=codes(clusters["item"], items),
        clustering=codes(clusters["clustering"], clusterings),
        cluster=codes(clusters["cluster"], ids),
    )
    graph = encoded.graph
    model, answer = graph.model[graph.vote_groups :], graph.answer[graph.vote_groups :]
    return encoded, pl.DataFrame([clusterings.gather(model - len(workers)), ids.gather(answer)])


def _digests(key: bytes, names: Iterable[str]) -> list[str]:
    return [hashlib.blake2b(name.encode(), key=key, digest_size=12).hexdigest() for name in names]
