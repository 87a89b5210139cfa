"""The items that most need a reviewer, in order."""

import polars as pl

from annotations.listing import Listing
from annotations.models import Item, Question
from annotations.runs.final import final_labels
from annotations.votes import decisions, reading

COLUMNS = ["item_id", "item", "label", "confidence", "margin", "status", "reason", "urgency"]


def review_queue(question: Question) -> Listing:
    """Flagged items, then ties, then the lowest margins.

    A known label takes an item out of the queue, until someone flags it.
    """
    labels, items = final_labels(question), reading.visible(Item, question.project_id)
    flagged = reading.items(items.filter(id__in=decisions.open_flags(question).values("item")))
    is_flagged = pl.col("item_id").is_in(flagged["item_id"].implode())
    first = flagged.join(labels.filter(is_flagged), on="item_id", how="left", maintain_order="left")
    first = first.with_columns(
        pl.col("status").fill_null("unlabelled"), reason=pl.lit("flagged"), urgency=-1.0
    )
    tie = pl.col("status") == "tie"
    rest = (
        labels.lazy()
        .filter(pl.col("status").is_in(["ok", "tie", "inferred"]), ~is_flagged)
        .with_columns(
            reason=pl.when(tie).then(pl.lit("tie")).otherwise(pl.lit("margin")), urgency="margin"
        )
    )
    return Listing(pl.concat([first.select(COLUMNS), rest.select(COLUMNS).collect()]), ["urgency"])
