"""Opens a file by what it holds, whatever its name, as tables or JSON documents."""

from collections.abc import Iterator
from dataclasses import replace

from aggregator.formats.archives import Archive, check_unpacked, gunzip
from aggregator.formats.delimited import read_delimited
from aggregator.formats.files import decode
from aggregator.formats.json_document import JsonDocument, is_json
from aggregator.formats.parquet import read_parquet
from aggregator.formats.problems import refusal
from aggregator.formats.reading import Source
from aggregator.formats.records import ReadContext
from aggregator.formats.table import Table
from aggregator.formats.workbook import read_workbook

Document = Table | JsonDocument

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_WORKBOOK = "xl/workbook.xml"
_SAVE_AGAIN = "this kind of workbook cannot be read. Save it as .xlsx or .csv, with no password."


def open_documents(source: Source, context: ReadContext) -> Iterator[tuple[Document, ReadContext]]:
    """The file, or each file of a zip, with the context as it applies there."""
    if source.data.startswith(b"\x1f\x8b"):
        source = gunzip(source)
    archive = Archive(source) if source.data.startswith(_ZIP) else None
    if archive is None or archive.has(_WORKBOOK):
        yield _open(source, context), context
        return
    if archive.has("content.xml") or archive.has("xl/workbook.bin"):
        raise refusal(source.name, None, _SAVE_AGAIN)
    entries = archive.data_files()
    if not entries:
        raise refusal(source.name, None, "the archive holds no table and no JSON")
    context = replace(
        context, archive=source.name, several_files=context.several_files or len(entries) > 1
    )
    size = archive.size
    for member in map(archive.member, entries):
        if member.data.startswith(_ZIP):
            size += Archive(member).size
            check_unpacked(source, size)
        if member.data.strip():
            yield _open(member, context), context


def _open(source: Source, context: ReadContext) -> Document:
    if source.data.startswith(_ZIP):
        return read_workbook(Archive(source), context)
    if source.data.startswith(b"PAR1") and b"\0" in source.data:
        return read_parquet(source, context)
    if source.data.startswith(_OLD_OFFICE):
        raise refusal(source.name, None, _SAVE_AGAIN)
    text = decode(source, context)
    if is_json(source.name, text):
        return JsonDocument(source.name, text)
    return read_delimited(source.name, text, context)
