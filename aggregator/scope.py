"""The part of the votes that a method sees, and the way back to the whole.

A method gets only items that evidence can reach, models that answered, and classes that occur,
sorted as text. So an unused class, an idle annotator or the order of names changes no result.
"""

from collections.abc import Sequence

import numpy as np

from aggregator.graph import renumber
from aggregator.votes import Votes


class Scope:
    def __init__(self, whole: Votes, *, with_clusterings: bool, every_class: bool = False) -> None:
        self.whole = whole
        self.reached = _reached(whole) if with_clusterings else whole.vote_counts > 0
        occurs = np.full(len(whole.classes), every_class)
        occurs[whole.label] = occurs[whole.gold[whole.gold >= 0]] = True
        self.classes = whole.text_order[occurs[whole.text_order]]
        self._members = self.reached[whole.cluster_item] & with_clusterings
        self._annotators, annotator = renumber(whole.annotator)
        self._clusterings, clustering = renumber(whole.clustering[self._members])
        self.votes = self._narrowed(annotator, clustering)

    def _narrowed(self, annotator: np.ndarray, clustering: np.ndarray) -> Votes:
        whole = self.whole
        item_code = np.cumsum(self.reached, dtype=np.int32) - 1
        class_code = np.full(len(whole.classes) + 1, -1, np.int32)  # the last entry keeps -1 as -1
        class_code[self.classes] = np.arange(len(self.classes))
        return Votes(
            items=_pick(whole.items, np.flatnonzero(self.reached)),
            annotators=_pick(whole.annotators, self._annotators),
            classes=[whole.classes[code] for code in self.classes],
            clusterings=_pick(whole.clusterings, self._clusterings),
            item=whole.item if self.reached.all() else item_code[whole.item],
            annotator=annotator,
            label=class_code[whole.label],
            cluster_item=item_code[whole.cluster_item[self._members]],
            clustering=clustering,
            cluster=whole.cluster[self._members],
            gold=class_code[whole.gold[self.reached]],
        )

    def probabilities(self, estimated: np.ndarray) -> np.ndarray:
        """A method's probabilities over all items and classes. Items out of reach are uniform."""
        full = np.zeros((len(self.whole.items), len(self.whole.classes)))
        full[np.ix_(self.reached, self.classes)] = estimated
        full[np.ix_(~self.reached, self.classes)] = 1 / len(self.classes)
        return self.whole.pin_gold(full)

    def weights(self, estimated: np.ndarray | None) -> np.ndarray:
        """A method's weights over the whole graph's groups. Groups it never saw weigh nothing."""
        seen, whole = self.votes.graph, self.whole.graph
        models = np.concatenate([self._annotators, self._clusterings + len(self.whole.annotators)])
        answer = seen.answer.copy()
        answer[: seen.vote_groups] = self.classes[answer[: seen.vote_groups]]
        place = np.searchsorted(_key(whole.model, whole.answer), _key(models[seen.model], answer))
        weights = np.zeros(len(whole.model))
        weights[place] = 1 if estimated is None else estimated
        return weights


def _key(model: np.ndarray, answer: np.ndarray) -> np.ndarray:
    return model.astype(np.int64) << 32 | answer


def _pick(names: Sequence[str], ascending: np.ndarray) -> Sequence[str]:
    return names if len(ascending) == len(names) else [names[code] for code in ascending.tolist()]


def _reached(votes: Votes) -> np.ndarray:
    """Items with a vote, or joined by a chain of clusters to an item with a vote or gold label."""
    voted = votes.vote_counts > 0
    if voted[votes.cluster_item].all():
        return voted
    from scipy.sparse import block_array, csgraph

    matrix = votes.graph.matrix
    _, component = csgraph.connected_components(block_array([[None, matrix], [matrix.T, None]]))
    component = component[: len(voted)]
    return np.isin(component, component[voted | (votes.gold >= 0)]) & (votes.graph.degrees > 0)
