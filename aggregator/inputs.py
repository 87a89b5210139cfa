"""From whatever a caller passes as votes, clusters and gold to one `Votes`."""

from dataclasses import dataclass, fields, replace
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from aggregator import formats
from aggregator.errors import InputError
from aggregator.formats import Reading, ReadOptions, Report, Source
from aggregator.frames import as_frame, codes, index_keys, is_pandas, plain_votes
from aggregator.votes import Votes


@dataclass(frozen=True)
class Origin:
    """What reading the votes found, apart from the votes."""

    report: Report | None = None
    seconds: pl.DataFrame | None = None


def take_read_options(params: dict[str, Any]) -> ReadOptions:
    """Remove the reading options from a caller's keywords."""
    names = [field.name for field in fields(ReadOptions) if field.name in params]
    return ReadOptions(**{name: params.pop(name) for name in names})


def load(votes: Any, clusters: Any, gold: Any, options: ReadOptions) -> tuple[Votes, Origin]:
    """The options describe the votes. Only their encoding also holds for clusters and gold."""
    origin = Origin()
    if not isinstance(votes, Votes):
        votes, origin = _votes(votes, options)
    shared = ReadOptions(encoding=options.encoding)
    if (clusters := _readable(clusters, "clusters")) is not None:
        memberships = formats.read(clusters, kind="clusters", options=shared).clusters
        votes = _with_clusters(votes, memberships)
    if (gold := _readable(gold, "gold")) is not None:
        known = formats.read(gold, kind="gold", options=shared, classes=votes.classes).gold
        votes = _with_gold(votes, known)
    return votes, origin


def _readable(source: Any, kind: str) -> Any:
    """Files or a polars frame, as `formats.read` takes them; None if there is nothing."""
    first = source[0] if isinstance(source, list | tuple) and source else source
    if source is None or isinstance(first, str | PathLike | Source):
        return source
    frame = as_frame(source, kind)
    return None if frame.is_empty() else frame


def _votes(given: Any, options: ReadOptions) -> tuple[Votes, Origin]:
    source = _readable(given, "votes")
    if source is None:
        raise InputError("There are no votes to aggregate.")
    if isinstance(source, pl.DataFrame) and (plain := plain_votes(source, options)):
        return plain, Origin()
    reading = formats.read(source, options=options)
    votes, origin = _from_reading(reading)
    if is_pandas(given) and reading.items["numbered"].all():
        reading.report.roles["item"] = "the index"
        votes = replace(votes, items=index_keys(given, reading.items["line"]))
    return votes, origin


def _from_reading(reading: Reading) -> tuple[Votes, Origin]:
    rows, items, annotators = reading.votes, reading.items["item"], reading.annotators["worker"]
    classes = sorted(rows["label"].unique())
    annotator = codes(rows["worker"], annotators)
    votes = Votes.from_codes(
        items=items.to_list(),
        annotators=annotators.to_list(),
        classes=classes,
        item=codes(rows["item"], items),
        annotator=annotator,
        label=codes(rows["label"], classes),
    )
    if reading.clusters.height:
        votes = _with_clusters(votes, reading.clusters)
    if reading.gold.height:
        votes = _with_gold(votes, reading.gold)
    timed = rows.with_columns(annotator=annotator).filter(kind="person")
    timed = timed.select("annotator", "seconds").drop_nulls()
    return votes, Origin(reading.report, timed if timed.height else None)


def _with_items(votes: Votes, keys: pl.Series) -> tuple[Votes, np.ndarray]:
    """The votes with any new items added, and the keys' codes."""
    items = pl.concat([pl.Series(keys.name, votes.items, pl.String), keys])
    items = items.unique(maintain_order=True)
    gold = np.pad(votes.gold, (0, len(items) - len(votes.items)), constant_values=-1)
    return replace(votes, items=items.to_list(), gold=gold), codes(keys, items)


def _with_clusters(votes: Votes, rows: pl.DataFrame) -> Votes:
    votes, item = _with_items(votes, rows["item"])
    names = list(dict.fromkeys([*votes.clusterings, *rows["clustering"].unique().sort()]))
    cluster = rows.select(pl.col("cluster").rank("dense").over("clustering") - 1).to_series()
    clustering = codes(rows["clustering"], names)
    kept = ~np.isin(votes.clustering, clustering)  # a clustering that is given again is replaced
    return _rebuilt(
        votes,
        clusterings=names,
        cluster_item=np.append(votes.cluster_item[kept], item),
        clustering=np.append(votes.clustering[kept], clustering),
        cluster=np.append(votes.cluster[kept], cluster),
    )


def _with_gold(votes: Votes, rows: pl.DataFrame) -> Votes:
    votes, item = _with_items(votes, rows["item"])
    classes = sorted({*votes.classes, *rows["label"].unique()})
    moved = np.append(codes(pl.Series(votes.classes), classes), -1).astype(np.int32)
    gold = moved[votes.gold]
    gold[item] = codes(rows["label"], classes)
    return replace(votes, classes=classes, label=moved[votes.label], gold=gold)


def _rebuilt(votes: Votes, **changes: Any) -> Votes:
    parts = {field.name: getattr(votes, field.name) for field in fields(Votes)}
    return Votes.from_codes(**parts | changes)
