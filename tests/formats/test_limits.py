import gzip
import io
import zipfile

import polars as pl
import pytest

from aggregator import limits
from aggregator.formats import Source
from tests.formats.files import (
    LONG,
    archive,
    as_lines,
    parquet,
    refused,
    table,
    text,
    votes,
    workbook,
)


def edited(book, old, new):
    packed = zipfile.ZipFile(io.BytesIO(book.data))
    parts = (Source(name, packed.read(name).replace(old, new)) for name in packed.namelist())
    return archive(*parts, name=book.name)


@pytest.fixture
def small_allowance(monkeypatch):
    monkeypatch.setattr(limits, "PACKING_ALLOWANCE_BYTES", 2**18)


def test_file_size(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 20)
    (tmp_path / "votes.csv").write_bytes(table(LONG).data)
    refused(tmp_path / "votes.csv", "larger than the limit")
    refused(table(LONG), "larger than the limit")


def test_unpacked_size(small_allowance):
    large = text("item,worker,label\n" + "a,b,c\n" * 500_000)
    refused(archive(large), "unpacks to more than")
    refused(Source("votes.gz", gzip.compress(large.data)), "unpacks to more than")


def test_one_text_repeated_in_a_typed_file(small_allowance):
    rows = [("a", "ann", "x" * 30_000)] * 500
    refused(workbook({"Votes": [LONG[0], *rows]}), "unpacks to more than")
    refused(parquet(pl.DataFrame(rows, LONG[0], orient="row")), "unpacks to more than")


@pytest.mark.parametrize("address", [b"XFD1048576", b"CZ1048576", b"C4000000000"])
def test_a_cell_in_the_far_corner_of_a_sheet(address):
    refused(edited(workbook({"Votes": LONG}), b'"C5"', b'"%s"' % address), "limit")


def test_cells_without_addresses():
    book = workbook({"Votes": LONG})
    for column in b"ABC":
        book = edited(book, b'<c r="%c5"' % column, b"<c")
    assert len(votes(book)) == 4
    refused(edited(book, b'<row r="5"', b'<row r="900000000"'), "limit")


def test_a_workbook_that_claims_billions_of_texts():
    refused(edited(workbook({"V": LONG}), b'uniqueCount="', b'uniqueCount="9999999999'), "limit")


def test_columns_and_cells():
    refused(text("item,worker,label" + ",x" * limits.MAX_COLUMNS + "\na,b,c"), "columns; the limit")
    refused(text("item,worker,label" + ",x" * 9_000 + "\na,b,c" * 30_000), "cells; the limit")


@pytest.mark.parametrize("depth", [limits.MAX_NESTING + 1, 100_000])
def test_nesting(depth):
    nested = '{"item": 1}\n{"item": ' + "[" * depth + "]" * depth + "}"
    refused(text(nested, "votes.jsonl"), "line 2: .*nested deeper")


def test_classes():
    rows = [(number, "ann", f"c{number}") for number in range(limits.MAX_CLASSES + 1)]
    assert len(votes(table([LONG[0], *rows[1:]]))) == limits.MAX_CLASSES
    refused(table([LONG[0], *rows]), "1,001 different labels")


@pytest.mark.parametrize(
    ("column", "longest", "message"),
    [
        ("item", "é" * (limits.MAX_KEY_BYTES // 2), "item's key"),
        ("worker", "é" * (limits.MAX_KEY_BYTES // 2), "annotator's name"),
        ("label", "é" * limits.MAX_CLASS_CHARACTERS, "a label"),
        ("text", "é" * limits.MAX_CELL_CHARACTERS, "a cell"),
    ],
    ids=["item", "worker", "label", "text"],
)
def test_lengths(column, longest, message):
    row = {"item": "a", "worker": "ann", "label": "cat", "text": "Purr"}
    assert len(votes(table([row, (row | {column: longest}).values()]))) == 1
    over = row | {column: longest + "x"}
    refused(table([row, over.values()]), f"line 2: .*{message} is longer")
    refused(as_lines([over]), f"line 1: .*{message} is longer")


def test_nothing_passes_that_postgresql_refuses():
    row = {"item": "a\0", "worker": "ann", "label": "cat"}
    refused(as_lines([row]), "line 1: .*NUL")
    refused(parquet(pl.DataFrame([row])), "line 1: .*NUL")
    assert votes(as_lines([row | {"item": "a\ud83d"}])) == [("a\ufffd", "ann", "cat")]
    refused(table(LONG), "--classifier", classifier="a\0")
    refused(table(LONG), "--question", question="\udc80")
