"""From paths, frames and tuples to `Votes`. (Frames get the files' rules once those exist.)"""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np

from aggregator.votes import Votes

_OPTIONS = "question item worker label missing layout no_header encoding model_votes classifier"


def take_read_options(params: dict[str, Any]) -> dict[str, Any]:
    return {name: params.pop(name) for name in _OPTIONS.split() if name in params}


def _rows(source: Any, kind: str, columns: list[str], options: dict[str, Any]) -> tuple[Any, Any]:
    report = None
    if source is None:
        return [], None
    if isinstance(source, str | PathLike):
        from aggregator import formats

        reading = formats.read(source, kind=kind, options=formats.ReadOptions(**options))
        source, report = getattr(reading, kind), reading.report
    if isinstance(source, Mapping):
        source = source.items()
    elif hasattr(source, "columns"):
        source = zip(*(source[name].to_list() for name in columns), strict=True)
    return [tuple(map(str, row)) for row in source], report


def load(votes: Any, clusters: Any, gold: Any, options: dict[str, Any]) -> tuple[Votes, Any]:
    rows, report = _rows(votes, "votes", ["item", "worker", "label"], options)
    members, _ = _rows(clusters, "clusters", ["item", "clustering", "cluster"], {})
    known, _ = _rows(gold, "gold", ["item", "label"], {})
    items: dict[str, int] = {}
    annotators: dict[str, int] = {}
    clusterings: dict[str, int] = {}
    names = sorted({row[2] for row in rows} | {row[1] for row in known})
    classes = {name: code for code, name in enumerate(names)}

    def codes(table: Any, column: int, seen: dict[str, int]) -> list[int]:
        return [seen.setdefault(row[column], len(seen)) for row in table]

    item, cluster_item, gold_item = (codes(table, 0, items) for table in (rows, members, known))
    annotator, clustering = codes(rows, 1, annotators), codes(members, 1, clusterings)
    gold_codes = np.full(len(items), -1)
    gold_codes[gold_item] = codes(known, 1, classes)
    return Votes.from_codes(
        items=list(items),
        annotators=list(annotators),
        classes=names,
        item=item,
        annotator=annotator,
        label=codes(rows, 2, classes),
        clusterings=list(clusterings),
        cluster_item=cluster_item,
        clustering=clustering,
        cluster=codes(members, 2, {}),
        gold=gold_codes,
    ), report
