"""Votes and cluster memberships as one list, so that every base model is judged alike."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aggregator.result import Result
from aggregator.statistics.tally import Tally


@dataclass(frozen=True, eq=False)
class Answers:
    """One entry an answer, sorted by item. A cluster answers with its items' commonest label."""

    item: np.ndarray
    model: np.ndarray  # an annotator's code, or len(annotators) + a clustering's code
    label: np.ndarray
    is_vote: np.ndarray
    weight: np.ndarray  # what it carried in the run
    models: int
    classes: int

    @classmethod
    def of(cls, result: Result) -> "Answers":
        votes, graph = result.votes, result.votes.graph
        item = np.repeat(np.arange(len(votes.items), dtype=np.int32), graph.degrees)
        named = graph.answer.copy()
        named[graph.vote_groups :] = -1
        # Labels that were inferred from the clusters themselves do not name them.
        settled = (votes.vote_counts > 0) | (votes.gold >= 0)
        members = (graph.group >= graph.vote_groups) & settled[item]
        clusters = Tally.of(graph.group[members], result.label_codes[item[members]])
        commonest = np.flatnonzero(clusters.count == clusters.item_max(clusters.count))
        cluster, first = np.unique(clusters.item[commonest], return_index=True)
        named[cluster] = clusters.label[commonest[first]]

        kept = named[graph.group] >= 0
        group = graph.group[kept]
        return cls(
            item=item[kept],
            model=graph.model[group],
            label=named[group],
            is_vote=group < graph.vote_groups,
            weight=result.weights.astype(np.float32)[group],
            models=len(votes.annotators) + len(votes.clusterings),
            classes=len(votes.classes),
        )

    @cached_property
    def tally(self) -> Tally:
        return Tally.of(self.item, self.label)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self._model, minlength=self.models)

    def total(self, by_answer: np.ndarray) -> np.ndarray:
        """Each model's sum."""
        return np.bincount(self._model, by_answer, self.models)

    def mean(self, by_answer: np.ndarray, among: np.ndarray) -> np.ndarray:
        """Each model's mean over the answers marked in `among`; NaN where it has none."""
        with np.errstate(invalid="ignore"):
            return self.total(by_answer * among) / self.total(among)

    @cached_property
    def _model(self) -> np.ndarray:
        return self.model.astype(np.intp)  # which bincount would convert to on every call
