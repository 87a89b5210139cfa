"""What an import would change. The preview shows a plan, and the import writes one."""

from dataclasses import dataclass

import polars as pl

from aggregator.errors import InputError
from aggregator.formats import Reading, Report
from annotations.database import frame
from annotations.imports import answers as labels
from annotations.imports import field_names, matching
from annotations.imports.media_zips import MediaZip
from annotations.imports.row_numbers import row_prefix, with_row_prefix
from annotations.models import Import, MediaFile
from annotations.votes.reading import visible, votes_among


@dataclass(frozen=True)
class Plan:
    items: pl.DataFrame  # as matching.match_items
    annotators: pl.DataFrame  # as matching.match_annotators, with `fields`
    meanings: pl.DataFrame  # as answers.meanings
    answers: pl.DataFrame  # item, worker, is_clustering, meaning, label, cluster, seconds
    gold: pl.DataFrame  # item, meaning, label
    withdrawn: pl.DataFrame  # item_id, annotator_id, question_id: standing votes that it rejects
    unknown_labels: pl.DataFrame  # as answers.unknown_labels
    fields: list[str]  # the names in the items' content
    kept_fields: list[str]  # without those that only repeat a known field
    hidden_fields: list[str]  # of `fields`
    archives: list[MediaZip]
    report: Report


def make_plan(source: Import, reading: Reading, archives: list[MediaZip]) -> Plan:
    project, report = source.project, reading.report
    reading = field_names.respelled(project, reading)
    source.row_prefix = row_prefix(source, reading)
    if source.row_prefix:
        reading = with_row_prefix(reading, source.row_prefix)
        report.notes.append(
            f"Row numbers are in use, so this file's start with {source.row_prefix}"
        )
    names = field_names.of_items(source, reading)
    hidden = field_names.hidden_among(source, names)
    items = matching.match_items(project, reading.items, hidden)
    if not source.options.get("same_items"):
        matching.refuse_clashes(items, prefixed=bool(source.options.get("prefix")))

    meanings = labels.meanings(source, reading.votes, reading.gold, reading.withdrawn)
    votes, gold = (labels.with_meanings(r, meanings, report) for r in (reading.votes, reading.gold))
    votes = matching.without_echoes(project, votes, meanings, report)
    members = reading.clusters.rename({"clustering": "worker"})
    members = members.with_columns(kind=pl.lit(matching.CLUSTERING))
    answers = pl.concat([votes.drop("file", "line"), members], how="diagonal_relaxed")
    check_media(source, archives, report)
    return Plan(
        items=items,
        annotators=annotators_of(source, reading, answers),
        meanings=meanings,
        answers=answers.with_columns(is_clustering=pl.col("kind") == matching.CLUSTERING).drop(
            "kind"
        ),
        gold=gold.select("item", "meaning", "label"),
        withdrawn=withdrawn(source, reading.withdrawn, meanings),
        unknown_labels=labels.unknown_labels(meanings, votes, gold),
        fields=names,
        kept_fields=field_names.kept_among(items, names),
        hidden_fields=hidden,
        archives=archives,
        report=report,
    )


def annotators_of(source: Import, reading: Reading, answers: pl.DataFrame) -> pl.DataFrame:
    describes = source.kind == Import.Kind.ANNOTATORS
    named = (reading.annotators if describes else answers).select("worker", "kind")
    found = matching.match_annotators(
        source.project, named.unique(maintain_order=True), accounts_too=describes
    )
    for worker, name in found.filter("has_account")["worker", "name"].rows():
        note = f"An account is named {worker}, so the file's {worker} becomes {name}"
        reading.report.notes.append(note)
    described = reading.annotators.filter(pl.col("fields") != "{}")["worker", "fields"]
    return found.join(described, on="worker", how="left", maintain_order="left")


def withdrawn(source: Import, rejected: pl.DataFrame, meanings: pl.DataFrame) -> pl.DataFrame:
    """A rejected vote stands in the project if an import brought it with the same label."""
    rejected = labels.with_meanings(rejected, meanings, None)
    keys = rejected.select("item", content=pl.lit("{}")).unique()
    people = rejected.select("worker", kind=pl.lit("person")).unique()
    named = with_ids(
        rejected.with_columns(is_clustering=False),
        matching.match_items(source.project, keys),
        matching.match_annotators(source.project, people),
        meanings,
    ).drop_nulls()
    standing = votes_among(named["item_id"].unique(), named["annotator_id"].unique())
    found = named.join(standing.drop_nulls("source_id"), on=named.columns, how="semi")
    return found.drop("label_id")


def check_media(source: Import, archives: list[MediaZip], report: Report) -> None:
    rows = visible(MediaFile, source.project)
    known = dict(frame(rows, {"name": pl.String, "digest": pl.String}).rows()) if archives else {}
    for archive in archives:
        report.dropped["files in the zip that are neither images nor audio"] += archive.left_out
        for name, digest in archive.digests.items():
            if known.setdefault(name, digest) != digest:
                raise InputError(
                    f"{archive.archive.source.name}: the project has another file named {name}. "
                    "Put the new files in a folder inside the zip."
                )


def with_ids(
    rows: pl.DataFrame, items: pl.DataFrame, annotators: pl.DataFrame, meanings: pl.DataFrame
) -> pl.DataFrame:
    """Answers or gold labels with the ids of what they name; null where that is not stored."""
    ids = (meanings[name].gather(rows["meaning"]) for name in ("question_id", "label_id"))
    rows = rows.with_columns(ids).join(items["item", "item_id"], on="item", how="left")
    if "worker" in rows:
        key = ["worker", "is_clustering"]
        rows = rows.join(annotators[*key, "annotator_id"], on=key, how="left").drop(key)
    return rows.drop("item", "label", "meaning")
