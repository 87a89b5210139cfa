"""Row numbers belong to their file. Where a project has another file's, they get a prefix."""

from dataclasses import replace

import polars as pl

from aggregator.formats import Reading
from annotations.imports.matching import match_items, unstored_votes
from annotations.models import Import, Project
from annotations.votes.reading import annotators


def row_prefix(source: Import, reading: Reading) -> str:
    project = source.project
    numbered = reading.items["numbered"].any() or reading.annotators["numbered"].any()
    if not (project and numbered and source.kind in (Import.Kind.VOTES, Import.Kind.ITEMS)):
        return ""
    earlier = Import.objects.filter(project=project, visible=True)
    if twin := earlier.filter(kind=source.kind, digest=source.digest).first():
        return twin.row_prefix
    for prefix in sorted({"", *earlier.values_list("row_prefix", flat=True)}):
        if continues(project, with_row_prefix(reading, prefix)):
            return prefix
    items, workers = known_numbers(project, reading)
    describes_them = source.kind == Import.Kind.ITEMS and (items["stored"] == "{}").all()
    if describes_them or source.options.get("same_items") or not (len(items) or len(workers)):
        return ""
    return f"{source.digest[:6]}:"


def continues(project: Project, reading: Reading) -> bool:
    """Whether the stored rows of these numbers are the file's own, from an earlier save of it."""
    items, workers = known_numbers(project, reading)
    described = items.filter(pl.col("content") != "{}", pl.col("stored") != "{}")
    if len(described):
        # The few that differ then stop the import, which asks about them.
        return 2 * described["agrees"].sum() > len(described)
    met = reading.votes.filter(
        pl.col("item").is_in(items["item"].implode()) | pl.col("worker").is_in(workers.implode())
    )
    return len(met) > 0 and unstored_votes(project, met, in_queue=False).is_empty()


def known_numbers(project: Project, reading: Reading) -> tuple[pl.DataFrame, pl.Series]:
    """The numbered items, and the numbered annotators, that the project has already."""
    items = match_items(project, reading.items.filter("numbered")).drop_nulls("item_id")
    workers = reading.annotators.filter("numbered")
    return items, workers.join(annotators(project), on="worker", how="semi")["worker"]


def with_row_prefix(reading: Reading, prefix: str) -> Reading:
    numbers = {
        "item": reading.items.filter("numbered")["item"],
        "worker": reading.annotators.filter("numbered")["worker"],
    }

    def marked(rows: pl.DataFrame) -> pl.DataFrame:
        named = {name: keys for name, keys in numbers.items() if name in rows}
        return rows.with_columns(
            pl.col(n).replace(keys, prefix + keys) for n, keys in named.items()
        )

    return replace(
        reading,
        votes=marked(reading.votes),
        items=marked(reading.items),
        annotators=marked(reading.annotators),
        gold=marked(reading.gold),
        withdrawn=marked(reading.withdrawn),
    )
