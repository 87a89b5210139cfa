"""The statistics of a run: agreement, each annotator's record, and confused classes.

statistics = measure(aggregator.aggregate("votes.csv"))
statistics.agreement.krippendorff_alpha, statistics.annotators
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from aggregator.result import Result
from aggregator.statistics.agreement import Agreement, agreement_of
from aggregator.statistics.annotators import annotator_table
from aggregator.statistics.answers import Answers
from aggregator.statistics.confusion import annotator_confusion, crowd_confusion
from aggregator.statistics.gold import GoldAccuracy, gold_accuracy
from aggregator.statistics.labels import label_summary
from aggregator.statistics.pairs import Pairs, busiest_pairs

__all__ = ["Agreement", "Statistics", "agreement_of", "label_summary", "measure"]


@dataclass(frozen=True, eq=False, repr=False)
class Statistics:
    """Items and classes appear as their codes in `Votes`, and models as rows of `annotators`."""

    agreement: Agreement
    gold: GoldAccuracy | None
    annotators: pl.DataFrame
    pairs: Pairs
    confusion: pl.DataFrame
    annotator_confusion: pl.DataFrame
    answers: Answers


def measure(
    result: Result,
    *,
    order: Sequence[str] | None = None,
    seconds: pl.DataFrame | None = None,
    gold: np.ndarray | None = None,
    agreement: Agreement | None = None,
) -> Statistics:
    """order: every class from lowest to highest, if they have an order.

    seconds: a row for each timed vote, with `annotator` (a code) and `seconds`; else the file's.
    gold: the labels to score against, if only some of the run's known labels are gold.
    agreement: if it has been measured already, as a question's kind does.
    """
    gold = result.votes.gold if gold is None else gold
    seconds = result.seconds if seconds is None else seconds
    on_gold = gold_accuracy(result, gold)  # first, while little else is in memory
    answers = Answers.of(result)
    annotators = annotator_table(result, answers, gold, seconds)
    return Statistics(
        agreement=agreement or agreement_of(result.votes, order),
        gold=on_gold,
        annotators=annotators,
        pairs=busiest_pairs(answers, annotators["name"]),
        confusion=crowd_confusion(result, answers),
        annotator_confusion=annotator_confusion(result, answers),
        answers=answers,
    )
