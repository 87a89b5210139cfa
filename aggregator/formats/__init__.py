"""Votes, items, gold labels, clusters and vectors, read from files as users have them.

A file is opened as a table or as JSON (`documents`). The first format that recognises it
(`registry`) yields its records. `settle` applies the rules that all formats share, and `combine`
joins the files into one `Reading`.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from aggregator.errors import InputError
from aggregator.formats.combine import combine
from aggregator.formats.documents import Document, open_documents
from aggregator.formats.files import load, with_distinct_names
from aggregator.formats.json_document import JsonDocument
from aggregator.formats.json_table import table_of_frame, table_of_json
from aggregator.formats.problems import Ambiguous, refusal
from aggregator.formats.reading import Reading, ReadOptions, Report, Source
from aggregator.formats.records import Part, ReadContext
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
    questions: Sequence[str] | None = None,
) -> Reading:
    """Read one or more files, or a frame. The spellings in `classes` win over the files' own.

    Without `questions`, one question is read. With the keys of a project's questions (none, if
    the files are to give it them), all are read, and `classes` holds only if that is one.

    Raises InputError, or its subclass Ambiguous where an option would settle the matter.
    """
    if kind not in KINDS:
        raise InputError(f"The kind of a file is one of {', '.join(KINDS)}.")
    context = ReadContext(kind, options, Report(), None if questions is None else tuple(questions))
    if isinstance(sources, pl.DataFrame):
        names = [_FRAME]
        parts = list(_records(table_of_frame(_FRAME, sources, context), context))
    else:
        given = [sources] if isinstance(sources, Source | str | os.PathLike) else sources
        files = with_distinct_names([load(source) for source in given])
        names = [file.name for file in files]
        context = replace(context, several_files=len(files) > 1)
        opened = (each for file in files for each in open_documents(file, context))
        parts = [
            part for document, its_context in opened for part in _records(document, its_context)
        ]
    reading = combine(parts, context, classes) if parts else Reading.empty(context.report)
    withdraws = context.for_project and not reading.withdrawn.is_empty()
    if getattr(reading, kind).is_empty() and not withdraws:
        raise _nothing_in(names, context)
    return reading


def _records(document: Document, context: ReadContext) -> Iterator[Part]:
    found = None
    if isinstance(document, JsonDocument):
        found = next((each for each in JSON_FORMATS if each.recognises(document, context)), None)
        if found is None:
            document = table_of_json(document, context)
        elif context.options.item or context.options.worker or context.options.label:
            context.report.notes.append(f"{found.name}'s JSON has no columns, so none was picked.")
    if not isinstance(document, JsonDocument):
        if not document.filled:
            return
        document = document.with_joined_key(context.options.item)
        context.report.columns = list(dict.fromkeys(context.report.columns + document.names))
        found = next(each for each in TABLE_FORMATS if each.recognises(document, context))
    assert found is not None
    context.report.formats.append(found.name)
    yield document.file, settle(document.file, found.read(document, context), context)


def _nothing_in(names: list[str], context: ReadContext) -> InputError:
    if not names:
        return InputError("No file was given.")
    what = "gold labels" if context.kind == "gold" else context.kind
    cause = f"the file holds no {what}" if len(names) == 1 else f"the files hold no {what}"
    dropped = "; ".join(f"{n:,} {reason}" for reason, n in context.report.dropped.items() if n)
    return refusal(", ".join(names), None, f"{cause} (dropped: {dropped})" if dropped else cause)
