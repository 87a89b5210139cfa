import csv
import io

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aggregator.exports import csv_chunks, escape, jsonl_chunks, unescape
from aggregator.formats import Source
from aggregator.formats.labels import class_key
from tests.formats.files import gold, reading

PIECES = [
    *"=+-@'\",;|\t\r\n []{}\\é😀\ufeff\xa0",
    "\r\n",
    "1",
    "1.0",
    "a",
    "item",
    "label",
    '["a"]',
]
NASTY = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join)
KEYS = NASTY.filter(str.strip)
CLASSES = st.lists(KEYS.map(str.strip), min_size=1, max_size=3, unique_by=class_key)
QUICK = settings(max_examples=40, derandomize=True, deadline=None, database=None)
WRITERS = {
    "x.csv": csv_chunks,
    "excel.csv": lambda frames: csv_chunks(frames, excel=True),
    "x.jsonl": jsonl_chunks,
}


def exported(rows, header):
    frame = pl.DataFrame(rows, header, orient="row")
    return [Source(name, b"".join(write(frame.iter_slices(2)))) for name, write in WRITERS.items()]


@QUICK
@given(st.data(), CLASSES)
def test_votes_import_again_unchanged(data, classes):
    pairs = data.draw(st.lists(st.tuples(KEYS, KEYS), min_size=1, max_size=6, unique=True))
    rest = st.tuples(st.sampled_from(classes), st.sampled_from(["person", "classifier"]))
    rows = [pair + data.draw(rest) for pair in pairs]
    header = ["item", "worker", "label", "kind"]
    for source in exported(rows, header):
        assert reading(source).votes.select(header).rows() == rows


@QUICK
@given(st.lists(st.tuples(KEYS, KEYS, KEYS), min_size=1, max_size=6, unique_by=lambda r: r[:2]))
def test_clusters_import_again_unchanged(rows):
    for source in exported(rows, ["item", "clustering", "cluster"]):
        assert reading(source, "clusters").clusters.rows() == rows


@QUICK
@given(st.lists(KEYS, min_size=1, max_size=6, unique=True), CLASSES)
def test_labels_import_again_as_gold(items, classes):
    labels = {item: classes[number % len(classes)] for number, item in enumerate(items)}
    rows = [(*pair, 0.9, 0.8, 3, "ok") for pair in labels.items()]
    for source in exported(rows, ["item", "label", "confidence", "margin", "votes", "status"]):
        assert gold(reading(source, "gold")) == labels


@QUICK
@given(st.lists(NASTY, min_size=1, max_size=30))
def test_the_escape_is_undone_exactly(cells):
    assert unescape(escape(pl.Series(cells))).to_list() == cells


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-1+1", "@SUM(A1)", "\t=1", "\r1", " =1", "'=1"])
def test_formulas_stay_text_in_cells_and_in_the_header(cell):
    frame = pl.DataFrame({cell: [cell], "class": pl.Series([cell], dtype=pl.Categorical)})
    written = b"".join(csv_chunks([frame])).decode()
    assert list(csv.reader(io.StringIO(written, newline=""))) == [
        ["'" + cell, "class"],
        ["'" + cell, "'" + cell],
    ]


def test_numbers_signs_and_apostrophes_are_left_alone():
    cells = ["-1", "+2.5", "-1e-3", "+", "-", "'tis", "a=b"]
    assert escape(pl.Series(cells)).to_list() == cells


def test_the_header_and_the_mark_come_once_and_frames_are_taken_one_at_a_time():
    frames = iter([pl.DataFrame({"a": ["é"]})] * 3)
    chunks = csv_chunks(frames, excel=True)
    assert next(chunks) + next(chunks) == "\ufeffa\né\n".encode()
    next(frames)
    assert list(chunks) == ["é\n".encode()]
