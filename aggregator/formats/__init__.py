"""Votes, items, gold labels, clusters and vectors, read from files as users have them."""

import os
from collections.abc import Sequence

from aggregator.formats import item_tables, long
from aggregator.formats.combine import combine
from aggregator.formats.delimited import read_delimited
from aggregator.formats.files import decode, load
from aggregator.formats.problems import Ambiguous, refusal
from aggregator.formats.reading import Reading, ReadOptions, Report, Source
from aggregator.formats.records import Job
from aggregator.formats.settle import settle

__all__ = ["Ambiguous", "ReadOptions", "Reading", "Report", "Source", "read"]

Readable = Source | str | os.PathLike[str]
FORMATS = (
    item_tables.ITEMS,
    item_tables.GOLD,
    item_tables.CLUSTERINGS,
    item_tables.VECTORS,
    long.FORMAT,
)


def read(
    sources: Readable | Sequence[Readable],
    *,
    kind: str = "votes",
    options: ReadOptions = ReadOptions(),  # noqa: B008 - it is frozen
    classes: Sequence[str] = (),
) -> Reading:
    given = [sources] if isinstance(sources, Source | str | os.PathLike) else list(sources)
    job = Job(kind, options, Report(), len(given) > 1)
    parts = []
    for source in map(load, given):
        table = read_delimited(source.name, decode(source, job), job)
        found = next(each for each in FORMATS if each.recognises(table, job))
        job.report.formats.append(found.name)
        job.report.columns += table.names
        parts.append((source.name, settle(source.name, found.read(table, job), job)))
    reading = combine(parts, job, classes)
    if getattr(reading, kind).is_empty():
        raise refusal(parts[0][0], None, f"the file holds no {kind}")
    return reading
