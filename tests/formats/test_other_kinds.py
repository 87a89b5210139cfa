import polars as pl
import pytest

from tests.formats.files import (
    as_json,
    as_lines,
    content,
    gold,
    parquet,
    reading,
    refused,
    table,
    text,
    workbook,
)

TEXTS = ["Cold soup, long wait.", 'Very "fresh"; kind staff']
ROWS = [("id", "text"), ("007", TEXTS[0]), ("7", TEXTS[1])]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


@pytest.mark.parametrize(
    "source",
    [
        table(ROWS),
        table([("Reviews",), *ROWS], delimiter=";"),
        workbook({"Items": ROWS}),
        as_json(RECORDS),
        as_lines(RECORDS),
        as_json(dict(ROWS[1:])),
        as_json([{"id": key, "data": {"text": value}} for key, value in ROWS[1:]]),
        parquet(pl.DataFrame(RECORDS)),
    ],
)
def test_items_with_keys(source):
    found = reading(source, "items")
    assert content(found) == {key: {"text": value} for key, value in ROWS[1:]}
    assert not found.items["numbered"].any()


@pytest.mark.parametrize(
    "source",
    [
        table([("text",), *zip(TEXTS)]),
        table(zip(TEXTS)),
        text("\n".join(["text", *TEXTS])),
        text("\n\n".join(TEXTS), "texts.txt"),
        workbook({"Items": list(zip(TEXTS))}),
        as_json(TEXTS),
        as_lines({"text": each} for each in TEXTS),
    ],
)
def test_a_single_column_of_texts(source):
    found = reading(source, "items")
    assert content(found) == {"1": {"text": TEXTS[0]}, "2": {"text": TEXTS[1]}}
    assert found.items["numbered"].all()


def test_each_line_of_a_text_file_is_one_item():
    lines = ["Good, really", '"Fine", he said', "Bad, sadly"]
    found = content(reading(text("\n".join(lines), "texts.txt"), "items"))
    assert [fields["text"] for fields in found.values()] == lines


def test_a_column_of_words_may_lack_its_header():
    refused(text("cat\ndog"), "--no-header", kind="items")
    assert reading(text("cat\ndog"), "items", no_header=True).items.height == 2


def test_a_table_below_a_title_keeps_its_columns():
    found = reading(text("Pets of 2026\nname,sound\nRex,woof"), "items")
    assert content(found) == {"1": {"name": "Rex", "sound": "woof"}}


def test_gold_in_an_items_file_is_not_shown_as_content():
    found = reading(text("item,image,gold\na,a.png,cat\nb,b.png,"), "items")
    assert content(found) == {"a": {"image": "a.png"}, "b": {"image": "b.png"}}
    assert gold(found) == {"a": "cat"}


def test_an_item_key_with_two_contents_is_refused():
    refused(text("id,text\na,one\na,two"), "line 3.*line 2", kind="items")


@pytest.mark.parametrize(
    "written",
    [
        "item,truth\na,cat\nb,",
        "id,text,label\na,Purr,cat",
        "item,label,gold\na,dog,cat",
        "pet,species\na,cat",
        "item,label,confidence,margin,votes,status\na,cat,1,1,3,ok\nb,,0.5,0,0,unlabelled",
    ],
)
def test_gold_files(written):
    assert gold(reading(text(written), "gold")) == {"a": "cat"}


def test_gold_that_contradicts_itself_or_lacks_a_header_is_refused():
    refused(text("item,gold\na,cat\na,dog"), 'line 3: .*"dog".*line 2', kind="gold")
    refused(text("a,cat\nb,dog\nc,cat"), "--no-header", kind="gold")
    assert gold(reading(text("a,cat"), "gold", no_header=True)) == {"a": "cat"}


@pytest.mark.parametrize(
    "written", ["item,clustering,cluster\na,k,0\nb,k,1\na,h,x", "id,k,h\na,0,x\nb,1,"]
)
def test_clusters_long_and_wide(written):
    found = reading(text(written), "clusters").clusters.rows()
    assert sorted(found) == [("a", "h", "x"), ("a", "k", "0"), ("b", "k", "1")]


@pytest.mark.parametrize(
    "source",
    [
        text("item;a;b\nx;0,5;-1"),
        as_lines([{"id": "x", "text": "Purr", "embedding": [0.5, -1]}]),
        parquet(pl.DataFrame({"item": ["x"], "vector": [[0.5, -1.0]]})),
    ],
)
def test_vectors(source):
    assert reading(source, "vectors").vectors.rows() == [("x", 0.5, -1.0)]


def test_a_vector_with_a_gap_is_refused():
    refused(text("item,a,b\nx,1,2\ny,1,nan"), 'line 3: "nan" in column "b"', kind="vectors")
