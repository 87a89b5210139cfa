"""What every kind of question provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

import polars as pl

from aggregator.statistics.agreement import Agreement, agreement_of
from aggregator.votes import Votes

Classes = Mapping[int, str]  # each class's id and name, in the question's own order


class Kind(ABC):
    name: str
    title: str
    ordered = False  # whether the order of the classes means anything

    @abstractmethod
    def parse(self, answer: object, classes: Classes) -> int:
        """An answer as a person or a script gives it, in the form that is stored."""

    @abstractmethod
    def encode(self, answers: pl.Expr, class_ids: pl.Series) -> pl.Expr:
        """Stored answers as the codes that methods take: null where one cannot be used."""

    @abstractmethod
    def columns(self, key: str, classes: Classes) -> dict[str, str]:
        """The data set's columns: each one's name, and the column of results that fills it.

        Results have label, confidence, status and votes, and `votes_<id>` and `p_<id>` by class.
        """

    def agreement(self, votes: Votes, classes: Sequence[str]) -> Agreement:
        return agreement_of(votes, classes if self.ordered else None)
