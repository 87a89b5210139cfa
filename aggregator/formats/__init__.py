"""Votes, items, annotators, gold labels, clusters and vectors, read from files as users have them.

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
from aggregator.formats.hidden import read_with_hidden
from aggregator.formats.json_document import JsonDocument
from aggregator.formats.json_table import table_of_frame, table_of_json
from aggregator.formats.problems import Ambiguous, refusal
from aggregator.formats.reading import Reading, ReadOptions, Report, Source
from aggregator.formats.records import Part, ReadContext, Records
from aggregator.formats.registry import JSON_FORMATS, TABLE_FORMATS
from aggregator.formats.settle import settle
from aggregator.formats.table import Table

__all__ = ["KINDS", "Ambiguous", "ReadOptions", "Reading", "Report", "Source", "read"]

KINDS = ("votes", "items", "gold", "clusters", "vectors", "annotators")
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
    options = context.options
    if isinstance(document, JsonDocument):
        if found := next((f for f in JSON_FORMATS if f.recognises(document, context)), None):
            if options.item or options.worker or options.label:
                context.report.notes.append(
                    f"{found.name}'s JSON has no columns, so none was picked."
                )
            context.report.formats.append(found.name)
            yield document.file, settle(document.file, found.read(document, context), context)
            return
        document = table_of_json(document, context)
    if document.filled:
        table = document.with_joined_key(options.item)
        context.report.columns = list(dict.fromkeys(context.report.columns + table.names))
        yield table.file, settle(table.file, read_with_hidden(table, context, _read_table), context)


def _read_table(table: Table, context: ReadContext) -> Records:
    found = next(each for each in TABLE_FORMATS if each.recognises(table, context))
    context.report.formats.append(found.name)
    return found.read(table, context)


def _nothing_in(names: list[str], context: ReadContext) -> InputError:
    if not names:
        return InputError("No file was given.")
    what = "gold labels" if context.kind == "gold" else context.kind
    cause = f"the file holds no {what}" if len(names) == 1 else f"the files hold no {what}"
    dropped = "; ".join(f"{n:,} {reason}" for reason, n in context.report.dropped.items() if n)
    return refusal(", ".join(names), None, f"{cause} (dropped: {dropped})" if dropped else cause)
