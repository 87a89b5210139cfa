"""What an import would change. The preview shows a plan, and the import writes one."""

from dataclasses import dataclass

import polars as pl

from aggregator.errors import InputError
from aggregator.formats import Reading, Report
from aggregator.formats.labels import class_key
from annotations import stored
from annotations.database import frame
from annotations.imports import matching
from annotations.imports.media_zips import MediaZip
from annotations.imports.row_numbers import row_prefix, with_row_prefix
from annotations.models import Import, MediaFile


@dataclass(frozen=True)
class Plan:
    items: pl.DataFrame  # as matching.match_items
    annotators: pl.DataFrame  # as matching.match_annotators
    answers: pl.DataFrame  # item, worker, is_clustering, label, cluster, seconds
    gold: pl.DataFrame  # item, label
    unknown_labels: pl.DataFrame  # label, count, and the file and line of its first use
    archives: list[MediaZip]
    report: Report


def make_plan(source: Import, reading: Reading, archives: list[MediaZip]) -> Plan:
    project, report = source.project, reading.report
    source.row_prefix = row_prefix(source, reading)
    if source.row_prefix:
        reading = with_row_prefix(reading, source.row_prefix)
        report.notes.append(
            f"Row numbers are in use, so this file's start with {source.row_prefix}"
        )
    items = matching.match_items(project, reading.items)
    if not source.options.get("same_items"):
        matching.refuse_clashes(items, prefixed=bool(source.options.get("prefix")))

    votes, gold = (relabelled(source, rows, report) for rows in (reading.votes, reading.gold))
    votes = matching.without_echoes(project, votes, report)
    members = reading.clusters.rename({"clustering": "worker"})
    members = members.with_columns(kind=pl.lit(matching.CLUSTERING))
    answers = pl.concat([votes.drop("file", "line"), members], how="diagonal_relaxed")
    named = answers.select("worker", "kind").unique(maintain_order=True)
    annotators = matching.match_annotators(project, named)
    for worker, name in annotators.filter("has_account")["worker", "name"].rows():
        report.notes.append(f"An account is named {worker}, so the file's {worker} becomes {name}")
    check_media(source, archives, report)
    return Plan(
        items=items,
        annotators=annotators,
        answers=answers.with_columns(is_clustering=pl.col("kind") == matching.CLUSTERING).drop(
            "kind"
        ),
        gold=gold.select("item", "label"),
        unknown_labels=unknown_labels(source, votes, gold),
        archives=archives,
        report=report,
    )


def relabelled(source: Import, rows: pl.DataFrame, report: Report) -> pl.DataFrame:
    if not (given := source.options.get("relabel")):
        return rows
    classes = {class_key(name): name for name in stored.classes(source.project)["label"]}
    targets = {
        class_key(label): name and classes.get(class_key(name), name)
        for label, name in given.items()
    }
    labels = rows["label"].unique()
    renamed = pl.Series([targets.get(class_key(label), label) for label in labels], dtype=pl.String)
    rows = rows.with_columns(pl.col("label").replace(labels, renamed))
    report.dropped["labels that you chose to leave out"] += rows["label"].null_count()
    return rows.drop_nulls("label")


def unknown_labels(source: Import, *labelled: pl.DataFrame) -> pl.DataFrame:
    rows = pl.concat(each.select("label", "file", "line") for each in labelled)
    rows = rows.filter(~pl.col("label").is_in(stored.classes(source.project)["label"].implode()))
    uses = rows.group_by("label").agg(pl.first("file", "line"), count=pl.len())
    # Numbers in their own order, since a rating's classes keep the order in which they are added.
    return uses.sort(pl.col("label").cast(pl.Float64, strict=False), "label", nulls_last=True)


def check_media(source: Import, archives: list[MediaZip], report: Report) -> None:
    rows = MediaFile.objects.visible().filter(project=source.project)
    known = dict(frame(rows, {"name": pl.String, "digest": pl.String}).rows()) if archives else {}
    for archive in archives:
        report.dropped["files in the zip that are neither images nor audio"] += archive.left_out
        for name, digest in archive.digests.items():
            if known.setdefault(name, digest) != digest:
                raise InputError(
                    f"{archive.archive.source.name}: the project has another file named {name}. "
                    "Put the new files in a folder inside the zip."
                )


def with_ids(plan: Plan, rows: pl.DataFrame, classes: pl.DataFrame) -> pl.DataFrame:
    """Answers or gold labels with the ids of what they name; null where that is not stored."""
    rows = rows.join(plan.items["item", "item_id"], on="item", how="left")
    rows = rows.join(classes, on="label", how="left").drop("item", "label")
    if "worker" in rows:
        key = ["worker", "is_clustering"]
        rows = rows.join(plan.annotators[*key, "annotator_id"], on=key, how="left").drop(key)
    return rows
