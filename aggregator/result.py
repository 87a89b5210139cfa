"""What an aggregation returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from aggregator.metrics import margins, top_classes
from aggregator.scope import Scope
from aggregator.votes import Votes

if TYPE_CHECKING:
    import polars as pl

    from aggregator.formats import Report
    from aggregator.inputs import Origin


class Step(NamedTuple):
    """One iteration. Each figure is a mean, so runs of different sizes compare."""

    iteration: int
    change: float  # the share of an item's probability that moved
    consensus_loss: float  # squared distance from an item to the mean of a group it belongs to
    entropy: float  # of an item's probabilities, in nats


@dataclass(frozen=True, eq=False)
class Result:
    """Arrays and lists have one entry an item, in the order of `items`."""

    method: str
    params: dict[str, Any]
    converged: bool
    votes: Votes
    probabilities: np.ndarray = field(repr=False)  # items by classes
    trace: list[Step] = field(repr=False)
    _origin: "Origin | None" = field(repr=False)
    _scope: Scope = field(repr=False)
    _weights: np.ndarray | None = field(repr=False)  # over the scope's groups

    @property
    def items(self) -> Sequence[str]:
        return self.votes.items

    @property
    def classes(self) -> Sequence[str]:
        return self.votes.classes

    @property
    def vote_counts(self) -> np.ndarray:
        return self.votes.vote_counts

    @property
    def report(self) -> "Report | None":
        """How the votes were read. None if they needed no reading, as a clean frame does not."""
        return self._origin.report if self._origin else None

    @property
    def seconds(self) -> "pl.DataFrame | None":
        """annotator (a code) and seconds, for each vote of a person that its file timed."""
        return self._origin.seconds if self._origin else None

    @cached_property
    def weights(self) -> np.ndarray:
        """For each group of `votes.graph`, the weight that its answer carried."""
        return self._scope.weights(self._weights)

    @cached_property
    def confidence(self) -> np.ndarray:
        return self.probabilities.max(axis=1)

    @cached_property
    def margins(self) -> np.ndarray:
        """The top probability minus the runner-up's."""
        return margins(self.probabilities)

    @cached_property
    def label_codes(self) -> np.ndarray:
        """Positions in `classes`, or -1. Of tied classes, the first as text."""
        as_text = self.votes.text_order
        codes = as_text[self._top[:, as_text].argmax(axis=1)]
        return np.where(self._unlabelled, -1, codes).astype(np.int32)

    @cached_property
    def labels(self) -> list[str]:
        return np.array([*self.classes, ""], object)[self.label_codes].tolist()

    @cached_property
    def statuses(self) -> list[str]:
        rules = {
            "gold": self.votes.gold >= 0,
            "unlabelled": self._unlabelled,
            "inferred": self.vote_counts == 0,
            "tie": self._tied,
        }
        first_met = np.select(list(rules.values()), list(range(len(rules))), len(rules))
        return np.array([*rules, "ok"], object)[first_met].tolist()

    def to_frame(self, probabilities: bool = False) -> "pl.DataFrame":
        """item, label, confidence, margin, votes and status, then p_<class> if asked for."""
        import polars as pl

        columns = {
            "item": pl.Series(self.items, dtype=pl.String),
            "label": pl.Series(self.labels, dtype=pl.String),
            "confidence": self.confidence,
            "margin": self.margins,
            "votes": self.vote_counts,
            "status": pl.Series(self.statuses, dtype=pl.String),
        }
        if probabilities:
            names = (f"p_{name}" for name in self.classes)
            columns |= dict(zip(names, self.probabilities.T, strict=True))
        return pl.DataFrame(columns)

    @cached_property
    def _top(self) -> np.ndarray:
        return top_classes(self.probabilities)

    @cached_property
    def _tied(self) -> np.ndarray:
        return self._top.sum(axis=1) > 1

    @cached_property
    def _unlabelled(self) -> np.ndarray:
        no_evidence = self._tied | ~self._scope.reached
        return no_evidence & (self.vote_counts == 0) & (self.votes.gold < 0)
