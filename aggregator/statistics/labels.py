"""How the labels came out: their balance, their margins, and how many are likely to be wrong."""

from typing import NamedTuple

import numpy as np
import polars as pl

BINS = 20
NUDGE = 1e-10  # keeps a margin such as 0.6 − 0.4 out of the bin below its own
DOUBTFUL_SHARE = 0.1


class LabelSummary(NamedTuple):
    items: int
    labelled: int
    statuses: dict[str, int]
    balance: dict[str, int]  # the commonest class first
    margin_histogram: list[int]  # in equal bins from 0 to 1
    expected_wrong: float
    doubtful: int  # the tenth of the labels with the lowest margins
    expected_wrong_in_doubtful: float


def label_summary(labels: pl.DataFrame) -> LabelSummary:
    """Of a frame with label, confidence, margin and status, as `Result.to_frame` gives."""
    labelled = labels.select("label", "confidence", "margin").filter(
        labels["status"] != "unlabelled"
    )
    doubtful = int(len(labelled) * DOUBTFUL_SHARE)
    lowest = labelled.bottom_k(doubtful, by="margin")
    bins = np.minimum((labelled["margin"].to_numpy() + NUDGE) * BINS, BINS - 1).astype(int)
    return LabelSummary(
        items=len(labels),
        labelled=len(labelled),
        statuses=_counts(labels["status"]),
        balance=_counts(labelled["label"]),
        margin_histogram=np.bincount(bins, minlength=BINS).tolist(),
        expected_wrong=_expected_wrong(labelled),
        doubtful=doubtful,
        expected_wrong_in_doubtful=_expected_wrong(lowest),
    )


def _expected_wrong(labels: pl.DataFrame) -> float:
    return max(0.0, float((1 - labels["confidence"]).sum()))


def _counts(values: pl.Series) -> dict[str, int]:
    counts = values.value_counts().sort("count", values.name, descending=[True, False])
    return dict(counts.rows())
