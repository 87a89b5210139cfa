"""Which class gets the vote when the run's label is another. Only cells that occur are kept."""

import numpy as np
import polars as pl

from aggregator.graph import pairs
from aggregator.result import Result
from aggregator.statistics.answers import Answers

EXAMPLES = 3
ILLUSTRATED = 12  # pairs of classes


def annotator_confusion(result: Result, answers: Answers) -> pl.DataFrame:
    """model, label, said and count, sorted."""
    label = result.label_codes[answers.item]
    labelled = label >= 0
    said = label[labelled] * answers.classes + answers.label[labelled]
    cell, model, both = pairs(answers.model[labelled], said)
    label, said = np.divmod(both, answers.classes)
    return pl.DataFrame({"model": model, "label": label, "said": said, "count": np.bincount(cell)})


def crowd_confusion(result: Result, answers: Answers) -> pl.DataFrame:
    """label, said and count over all votes, the commonest first.

    The commonest mix-ups also have `examples`: the items with the most votes for `said`.
    """
    tally = answers.tally
    count = np.bincount(tally.cell, answers.is_vote).astype(int)
    cells = pl.DataFrame(
        {
            "item": tally.item,
            "label": result.label_codes[tally.item],
            "said": tally.label,
            "count": count,
        }
    ).filter(pl.col("count") > 0)
    pair = ["label", "said"]
    crowd = cells.group_by(pair).agg(pl.col("count").sum()).sort(-pl.col("count"), *pair)
    mixed = crowd.filter(pl.col("label") != pl.col("said")).head(ILLUSTRATED)
    most_misled = pl.col("item").top_k_by(["count", "item"], EXAMPLES, reverse=[False, True])
    examples = cells.join(mixed, on=pair, how="semi").group_by(pair).agg(examples=most_misled)
    return crowd.join(examples, on=pair, how="left", maintain_order="left")
