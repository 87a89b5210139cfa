"""The items that most need a reviewer, in order."""

import polars as pl
from django.db.models import F, Q

from annotations.dashboard.listing import Listing
from annotations.database import frame
from annotations.models import Flag, Item, Project
from annotations.runs.final import final_labels

COLUMNS = ["item_id", "item", "label", "confidence", "margin", "status", "reason", "turn"]


def review_queue(project: Project, labels: pl.DataFrame | None = None) -> Listing:
    """Flagged items, then ties, then the lowest margins. Pass `final_labels` if they are at hand.

    A known label takes an item out of the queue, until someone flags it.
    """
    labels = final_labels(project) if labels is None else labels
    undecided = Q(item__decision=None) | Q(item__decision__decided_at__lt=F("raised_at"))
    open_flags = Flag.objects.filter(undecided, project=project).values("item")
    items = Item.objects.visible().filter(id__in=open_flags).order_by("id")
    flagged = frame(items, {"id": pl.Int64, "key": pl.String}).rename({"id": "item_id"})
    is_flagged = pl.col("item_id").is_in(flagged["item_id"].implode())
    first = flagged.join(labels.filter(is_flagged), on="item_id", how="left", maintain_order="left")
    first = first.with_columns(
        pl.col("status").fill_null("unlabelled"), item="key", reason=pl.lit("flagged"), turn=-1.0
    )
    tie = pl.col("status") == "tie"
    rest = (
        labels.lazy()
        .filter(pl.col("status").is_in(["ok", "tie", "inferred"]), ~is_flagged)
        .with_columns(
            reason=pl.when(tie).then(pl.lit("tie")).otherwise(pl.lit("margin")), turn="margin"
        )
    )
    return Listing(pl.concat([first.select(COLUMNS), rest.select(COLUMNS).collect()]), ["turn"])
