"""A confusion table's cells, with the classes' names."""

from typing import Any

import polars as pl

from annotations.dashboard.items import with_previews
from annotations.models import Project

LISTED = 8


def named(cells: pl.DataFrame, names: dict[int, str]) -> pl.DataFrame:
    """Adds label, said and the cell's share of its label's votes, and drops deleted classes."""
    label, said = (
        pl.col(column).replace_strict(names, default=None, return_dtype=pl.String)
        for column in ("label_id", "said_id")
    )
    share = pl.col("count") / pl.col("count").sum().over("label_id")
    return cells.with_columns(label=label, said=said, share=share).drop_nulls(["label", "said"])


def mix_ups(cells: pl.DataFrame, names: dict[int, str]) -> list[dict[str, Any]]:
    """The commonest first."""
    mixed = named(cells, names).filter(pl.col("label_id") != pl.col("said_id"))
    return mixed.sort("count", descending=True, maintain_order=True).head(LISTED).to_dicts()


def with_examples(project: Project, pairs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    ids = [each for pair in pairs for each in pair["examples"] or []]
    previews = with_previews(project, [{"item_id": each} for each in ids])
    found = {row["item_id"]: row for row in previews}
    return [
        pair | {"examples": [found[each] for each in pair["examples"] or [] if each in found]}
        for pair in pairs
    ]
