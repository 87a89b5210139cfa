"""Parquet files and workbooks, and the programs that open them."""

import csv
import io
import json
import os
import subprocess
import sys
import tempfile
import threading
import zipfile

import fastexcel
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aggregator.errors import InputError
from aggregator.exports import jsonl_chunks, parquet, parquet_chunks, workbook, xlsx_chunks
from tests.formats.test_exports import QUICK
from tests.needs import ROOT, program

TEXTS = [
    *("7", "007", "1E5", "=1+1", "{=1}", "@handle", "'tis", "1234567890123456789", " a\tb\n"),
    *("https://example.org/?a&b", "_x0041_", "_x000A_x000A_", "at_x1_y1", "<r>x</r>", "a\x01\x1f"),
]
FRAME = pl.DataFrame({"=item": TEXTS}).with_columns(
    votes=pl.int_range(pl.len()), share=pl.lit(0.25), none=pl.lit(None, pl.String)
)
FRAME[1, "share"] = None
both = pytest.mark.parametrize("write", [parquet_chunks, xlsx_chunks])


def written(write, frame=FRAME):
    return b"".join(write(iter([frame.clear(), *frame.iter_slices(4)])))


def sheets(data):
    book = fastexcel.read_excel(data)
    return [book.load_sheet(name).to_polars() for name in book.sheet_names]


@pytest.mark.parametrize("frame", [FRAME, FRAME.clear(), pl.DataFrame({"*": [1], "^a$": ["x"]})])
@pytest.mark.parametrize("group", [1, parquet.GROUP_BYTES])
def test_parquet_keeps_rows_and_types(frame, group, monkeypatch):
    monkeypatch.setattr(parquet, "GROUP_BYTES", group)
    found = pl.read_parquet(written(parquet_chunks, frame))
    assert (found.schema, found.rows()) == (frame.schema, frame.rows())


def test_a_workbook_has_text_numbers_and_a_frozen_header():
    data = written(xlsx_chunks)
    (found,) = sheets(data)
    assert (found.columns, found.rows()) == (FRAME.columns, FRAME.rows())
    parts = zipfile.ZipFile(io.BytesIO(data))
    sheet = parts.read("xl/worksheets/sheet1.xml")
    assert b'state="frozen"' in sheet
    assert b"<f>" not in sheet
    assert b'numFmtId="49"' in parts.read("xl/styles.xml")


@QUICK
@given(st.lists(st.sampled_from(["_", "x", "_x0041", "005F", "\x01", "\r", "<r>", "&", " "])))
def test_any_text_comes_back(pieces):
    frame = pl.DataFrame({"text": ["a" + "".join(pieces)]})
    assert sheets(written(xlsx_chunks, frame))[0].equals(frame)


def test_what_is_no_number_is_an_empty_cell():
    frame = pl.DataFrame({"n": [1, 2, 3], "x": [float("nan"), float("inf"), 1.0]})
    assert sheets(written(xlsx_chunks, frame))[0]["x"].to_list() == [None, None, 1]


@pytest.mark.parametrize(("rows", "sizes"), [(0, [0]), (5, [5]), (6, [5, 1]), (15, [5, 5, 5])])
def test_rows_go_on_in_further_sheets(rows, sizes, monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 6)
    found = sheets(written(xlsx_chunks, FRAME.head(rows)))
    assert [sheet.height for sheet in found] == sizes
    assert [text for sheet in found for text in sheet["=item"]] == TEXTS[:rows]


def test_a_long_text_is_cut_with_a_mark():
    frame = pl.DataFrame({"text": ["é" * 32_767, "a" * 32_768, "a" + "😀" * 20_000]})
    whole, *cut = sheets(written(xlsx_chunks, frame))[0]["text"]
    assert whole == frame[0, 0]
    assert cut == ["a" * 32_760 + "… [cut]", "a" + "😀" * 16_379 + "… [cut]"]


def test_too_many_columns_are_refused_at_the_call():
    with pytest.raises(InputError, match="16,385 columns"):
        xlsx_chunks(iter([pl.DataFrame(schema=[f"c{n}" for n in range(16_385)])]))


@both
def test_frames_are_taken_on_the_calling_thread(write):
    threads = set()

    def frames():
        for frame in FRAME.iter_slices(1):
            threads.add(threading.current_thread())
            yield frame

    list(write(frames()))
    assert threads == {threading.current_thread()}


@both
def test_no_file_outlives_an_abandoned_or_failed_download(write, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(parquet, "GROUP_BYTES", 1)

    def failing():
        yield FRAME
        raise RuntimeError

    abandoned = write([FRAME])
    next(abandoned)
    abandoned.close()
    with pytest.raises(RuntimeError):
        list(write(failing()))
    assert not list(tmp_path.iterdir())


def test_writing_needs_no_pyarrow():
    script = (
        "import sys; sys.modules['pyarrow'] = None\n"
        "import polars as pl; from aggregator.exports import parquet_chunks, xlsx_chunks\n"
        "for write in (parquet_chunks, xlsx_chunks): list(write([pl.DataFrame({'a': ['x']})]))"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def with_lookups(data):
    """The workbook with a column of formulas that look up each row's key, as text, in it."""
    source = zipfile.ZipFile(io.BytesIO(data))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as edited:
        for name in source.namelist():
            xml = source.read(name).decode()
            if name.endswith("sheet1.xml"):
                head, *rows, tail = xml.split("</row>")
                for n, key in enumerate(TEXTS[:8]):
                    rows[n] += f'<c r="E{n + 2}"><f>VLOOKUP("{key}",A:B,2,FALSE)</f></c>'
                xml = "</row>".join([head, *rows, tail])
            edited.writestr(name, xml)
    return file.getvalue()


def test_libreoffice_shows_the_same_text_and_tells_007_from_7(tmp_path):
    (tmp_path / "x.xlsx").write_bytes(with_lookups(written(xlsx_chunks)))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76", "x.xlsx"]
    subprocess.run([program("soffice"), profile, "--headless", *convert], cwd=tmp_path, check=True)
    with (tmp_path / "x.csv").open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file)
    assert [row[0] for row in rows] == TEXTS
    assert [row[4] for row in rows[:8]] == [*"01234567"]


LOAD = """
import datasets, json, sys
for kind, path in zip(("json", "parquet"), sys.argv[1:]):
    print(json.dumps(datasets.load_dataset(kind, data_files=path)["train"][-1]))
"""


def test_hugging_face_loads_columns_that_fill_late(tmp_path):
    """Its JSON reader takes each column's type from the first 10 MB, which must hold a value."""
    last = {"item": "007", "text": "x", "p_a b.c": 0.5, "topic": "food"}
    early = pl.DataFrame([last | {"text": "x" * 1000, "p_a b.c": None, "topic": None}] * 12_000)
    frame = pl.concat([early, pl.DataFrame([last])], how="vertical_relaxed")
    paths = [tmp_path / "x.jsonl", tmp_path / "x.parquet"]
    paths[0].write_bytes(b"".join(jsonl_chunks([frame.fill_null("").fill_null(0.0)])))
    paths[1].write_bytes(b"".join(parquet_chunks(frame.iter_slices(5000))))
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "cache")}
    loaded = subprocess.check_output([sys.executable, "-c", LOAD, *paths], env=offline)
    assert list(map(json.loads, loaded.splitlines())) == [last, last]
