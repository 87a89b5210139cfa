"""Hidden fields of items and annotators, and the table of annotators."""

import json

import pytest

from aggregator.formats import ReadOptions
from tests.formats.files import (
    LONG,
    VOTES,
    as_json,
    as_lines,
    content,
    fields,
    reading,
    refused,
    table,
    text,
    votes,
)
from tests.formats.test_platforms import batch, prodigy

SOURCES = {"a": {"source": "web"}, "b": {"source": "app"}}
COUNTRIES = {"ann": {"country": "PL"}, "bob": {"country": "US"}}
NOTHING = {"a": {}, "b": {}}


def long(name, *cells):
    return table([(*row, cell) for row, cell in zip(LONG, (name, *cells), strict=True)])


def test_the_option_is_normalised():
    assert (
        ReadOptions(hidden="source").hidden == ReadOptions(hidden=["source"]).hidden == ("source",)
    )


def test_fields_go_to_what_they_describe_and_are_spelled_as_asked():
    rows = [(*vote, SOURCES[vote[0]]["source"], COUNTRIES[vote[1]]["country"]) for vote in VOTES]
    source = table([(*LONG[0], "SOURCE", "Country"), *rows])
    found = reading(source, hidden=[" source ", "country", "absent"], questions=[])
    assert (content(found), fields(found)) == (SOURCES, COUNTRIES)
    assert found.votes["item", "worker", "label"].rows() == VOTES
    assert not found.report.notes
    assert fields(reading(source)) == {"ann": {}, "bob": {}}


def test_a_column_that_fits_both_goes_to_the_item_unless_only_annotators_repeat():
    assert content(reading(long("x", *"1111"), hidden="x")) == {"a": {"x": "1"}, "b": {"x": "1"}}
    found = reading(text("item,worker,label,x\na,ann,cat,1\nb,ann,dog,1"), hidden="x")
    assert (content(found), fields(found)) == (NOTHING, {"ann": {"x": "1"}})
    wide = reading(text("id,x,ann,bob\na,1,cat,cat\nb,1,dog,dog"), hidden="x")
    assert content(wide) == {"a": {"x": "1"}, "b": {"x": "1"}}


def test_gaps():
    assert fields(reading(long("x", "1", "", "1", ""), hidden="x")) == {
        "ann": {"x": "1"},
        "bob": {},
    }
    assert content(reading(long("x", "1", "", "2", ""), hidden="x"))["b"] == {"x": "2"}


def test_a_column_that_fits_neither_is_refused():
    refused(long("mood", *"1221"), '"mood" cannot be a hidden field', hidden="mood")


@pytest.mark.parametrize("name", ["label", "expected", "gold", "date", "model"])
def test_hidden_fields_may_give_the_answer_away(name):
    found = reading(text(f"id,text,{name}\na,Purr,cat"), "items", hidden=name)
    assert content(found) == {"a": {"text": "Purr", name: "cat"}}


@pytest.mark.parametrize("name", ["guess", "model", "category"])
def test_a_hidden_column_is_no_annotator(name):
    source = text(f"id,text,{name},ann,bob\na,Purr,cat,cat,dog\nb,Woof,dog,dog,dog\nc,Hm,cat,,")
    assert votes(source, hidden=name) == VOTES
    assert content(reading(source, hidden=name))["c"] == {"text": "Hm", name: "cat"}


@pytest.mark.parametrize(
    "header", ["item,worker,label", "text,model,category", "filename,email,sentiment"]
)
@pytest.mark.parametrize("rows", [VOTES, VOTES[::3], VOTES[2:]])
def test_the_item_the_worker_and_the_label_stay(header, rows):
    names = header.split(",")
    for name in names:
        assert votes(table([names, *rows]), hidden=name) == rows


def test_keys_and_only_answers_stay():
    assert votes(long("device", *"1221"), hidden=LONG[0]) == VOTES
    assert content(reading(text("id,text\nx,Purr"), "items", hidden="id")) == {
        "x": {"text": "Purr"}
    }
    assert votes(text("ref,ann,bob\na,cat,dog\nb,dog,dog"), hidden="ref") == VOTES
    assert votes(batch("Answer.pet", ("H", "w", "cat")), hidden="pet") == [("H", "w", "cat")]
    toloka = text("INPUT:a,INPUT:b,OUTPUT:pet,ASSIGNMENT:worker_id\nx,y,cat,w")
    assert votes(toloka, hidden="b") == [("x | y", "w", "cat")]


def test_columns_keep_their_numbers_and_rejections_their_force():
    source = text("x,a,b,c\n1,i,w,cat")
    assert votes(source, hidden="x", item="2", worker="3", label="4") == [("i", "w", "cat")]
    assert votes(long("status", *["ok", "rejected"] * 2), hidden="status") == VOTES[::2]


@pytest.mark.parametrize("name", ["expected", "Input.expected"])
def test_a_platforms_prefix_may_be_left_out(name):
    rows = [("H", "v", "cat", "30", "dog"), ("H", "w", "cat", "40", "cat")]
    found = reading(batch("Input.expected Answer.age Answer.pet", *rows), hidden=[name, "age"])
    assert content(found) == {"H": {name: "cat"}}
    assert fields(found) == {"v": {"age": "30"}, "w": {"age": "40"}}


@pytest.mark.parametrize("second", ["PL", "US"])
def test_a_forms_question_describes_the_respondent(second):
    source = text(f"rater,country,a,b\nann,PL,cat,dog\nbob,{second},dog,dog")
    assert votes(source, hidden="country") == VOTES
    assert fields(reading(source, hidden="country")) == COUNTRIES | {"bob": {"country": second}}


def test_json_records_that_share_a_line():
    records = [dict(zip(LONG[0], v, strict=True)) | SOURCES[v[0]] | COUNTRIES[v[1]] for v in VOTES]
    found = reading(text("\n" + json.dumps(records), "x.json"), hidden=["source", "country"])
    assert (content(found), fields(found)) == (SOURCES, COUNTRIES)
    assert set(found.votes["line"]) == {2}


def test_nested_exports():
    task = {"id": 1, "data": {"text": "Purr", "Expected": "cat"}, "annotations": []}
    found = reading(as_json([task]), "items", hidden="expected")
    assert content(found) == {"1": {"text": "Purr", "expected": "cat"}}
    source = as_lines([prodigy("accept", accept=["cat"], meta={"source": "web", "score": 1})])
    (own,) = content(reading(source, hidden="source")).values()
    assert own.keys() == {"text", "source"}


def test_another_file_may_bring_only_hidden_fields():
    files = [text("id,text\na,Purr", "texts.csv"), text("id,source\na,web", "sources.csv")]
    assert content(reading(files, "items", hidden="source")) == {
        "a": {"text": "Purr", "source": "web"}
    }


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (text("country,Annotator ID\nPL,ann\nUS,bob\nUS,bob"), {}),
        (text("name,country\nann,PL\nbob,US"), {}),
        (text("COUNTRY,who\nPL,ann\nUS,bob"), {"worker": "who", "hidden": "country"}),
        (as_json(COUNTRIES), {}),
    ],
)
def test_a_table_of_annotators(source, options):
    found = reading(source, "annotators", **options)
    assert fields(found) == COUNTRIES
    assert found.annotators.drop("fields").row(0) == ("ann", "person", False, source.name)
    assert found.items.is_empty()


def test_annotators_refusals():
    contradiction = 'line 3: annotator "ann" has the "age" "2" here, but "1"'
    refused(text("worker,age\nann,1\nann,2"), contradiction, kind="annotators")
    refused(text("worker,age\nann,1\n,2"), "line 3: the annotator is missing", kind="annotators")
