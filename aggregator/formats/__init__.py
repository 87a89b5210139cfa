"""Votes, items, gold labels, clusters and vectors, read from files as users have them.

A file is opened as a table or as JSON (`documents`). The first format that recognises it
(`registry`) yields its records. `settle` applies the rules that all formats share, and `combine`
joins the files into one `Reading`.
"""

import os
from collections.abc import Iterator, Sequence

import polars as pl

from aggregator.errors import InputError
from aggregator.formats.combine import Part, combine
from aggregator.formats.documents import Document, open_documents
from aggregator.formats.files import load, with_distinct_names
from aggregator.formats.json_document import JsonDocument
from aggregator.formats.json_table import table_of_frame, table_of_json
from aggregator.formats.problems import Ambiguous, refusal
from aggregator.formats.reading import Reading, ReadOptions, Report, Source
from aggregator.formats.records import Job
from aggregator.formats.registry import JSON_FORMATS, TABLE_FORMATS
from aggregator.formats.settle import settle

__all__ = ["KINDS", "Ambiguous", "ReadOptions", "Reading", "Report", "Source", "read"]

KINDS = ("votes", "items", "gold", "clusters", "vectors")
Readable = Source | str | os.PathLike[str]
_FRAME = "the frame"


def read(
    sources: Readable | Sequence[Readable] | pl.DataFrame,
    *,
    kind: str = "votes",
    options: ReadOptions = ReadOptions(),  # noqa: B008 - it is frozen
    classes: Sequence[str] = (),
) -> Reading:
    """Read one or more files, or a frame. The spellings in `classes` win over the files' own.

    Raises InputError, or its subclass Ambiguous where an option would settle the matter.
    """
    if kind not in KINDS:
        raise InputError(f"The kind of a file is one of {', '.join(KINDS)}.")
    job = Job(kind, options, Report())
    if isinstance(sources, pl.DataFrame):
        names = [_FRAME]
        parts = list(_records(table_of_frame(_FRAME, sources, job), job))
    else:
        given = [sources] if isinstance(sources, Source | str | os.PathLike) else sources
        files = with_distinct_names([load(source) for source in given])
        names = [file.name for file in files]
        job = Job(kind, options, job.report, several_files=len(files) > 1)
        opened = (each for file in files for each in open_documents(file, job))
        parts = [part for document, its_job in opened for part in _records(document, its_job)]
    reading = combine(parts, job, classes) if parts else Reading.empty(job.report)
    if getattr(reading, kind).is_empty():
        raise _nothing_in(names, job)
    return reading


def _records(document: Document, job: Job) -> Iterator[Part]:
    found = None
    if isinstance(document, JsonDocument):
        found = next((each for each in JSON_FORMATS if each.recognises(document, job)), None)
        if found is None:
            document = table_of_json(document, job)
        elif job.options.item or job.options.worker or job.options.label:
            job.report.notes.append(f"{found.name}'s JSON has no columns, so none was picked.")
    if not isinstance(document, JsonDocument):
        if not document.filled:
            return
        document = document.with_joined_key(job.options.item)
        job.report.columns = list(dict.fromkeys(job.report.columns + document.names))
        found = next(each for each in TABLE_FORMATS if each.recognises(document, job))
    assert found is not None
    job.report.formats.append(found.name)
    yield document.file, settle(document.file, found.read(document, job), job)


def _nothing_in(names: list[str], job: Job) -> InputError:
    if not names:
        return InputError("No file was given.")
    what = "gold labels" if job.kind == "gold" else job.kind
    cause = f"the file holds no {what}" if len(names) == 1 else f"the files hold no {what}"
    dropped = "; ".join(f"{n:,} {reason}" for reason, n in job.report.dropped.items() if n)
    return refusal(", ".join(names), None, f"{cause} (dropped: {dropped})" if dropped else cause)
