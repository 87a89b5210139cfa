import gzip

import polars as pl
import pytest

from aggregator.formats import Source
from aggregator.formats.labels import spellings
from tests.formats.files import (
    LONG,
    VOTES,
    archive,
    as_json,
    as_lines,
    content,
    gold,
    parquet,
    reading,
    refused,
    table,
    text,
    votes,
    workbook,
)

RECORDS = [dict(zip(LONG[0], vote, strict=True)) for vote in VOTES]
WIDE = [("id", "ann", "bob"), ("a", "cat", "dog"), ("b", "dog", "dog")]
TITLES = [("Pets, round 2",), ("Task:", "pets"), ("Exported", "2026-03-02"), ()]
SAME = {
    "semicolons": table(LONG, delimiter=";"),
    "tabs in UTF-16": table(LONG, "votes.txt", "utf-16", delimiter="\t"),
    "bars": table(LONG, delimiter="|"),
    "spaces": table(LONG, delimiter=" "),
    "byte order mark": table(LONG, encoding="utf-8-sig", quoting=1),
    "CRLF": table(LONG, lineterminator="\r\n"),
    "CRCRLF": table(LONG, lineterminator="\r\r\n"),
    "CR": table(LONG, lineterminator="\r"),
    "titles": table(TITLES + LONG),
    "Excel's hint": table([("sep=",) * 1, *LONG], delimiter=";"),
    "empty rows": table([(), *LONG[:2], ("", "", ""), (), *LONG[2:], ()]),
    "padding": text("\n".join(" , ".join(row) for row in LONG)),
    "trailing separators": table([LONG[0], *((*vote, "") for vote in VOTES)]),
    "header twice": table([*LONG[:3], LONG[0], *LONG[3:]]),
    "total": table([*LONG, ("Total", "", "")]),
    "other names": table([("ANSWER", "Rater ID", "task_id"), *(v[::-1] for v in VOTES)]),
    "question as the item": table([("question", "worker", "answer"), *VOTES]),
    "unknown item name": table([("pet", "worker", "label"), *VOTES]),
    "unknown label name": table([("item", "worker", "species"), *VOTES]),
    "pandas index": table([("", *LONG[0]), *((n, *v) for n, v in enumerate(VOTES))]),
    "vote ids": table([("id", *LONG[0]), *((n, *v) for n, v in enumerate(VOTES))]),
    "workbook": workbook({"Read me": [("Fill in the next sheet",)], "Votes": TITLES + LONG}),
    "JSON Lines": as_lines(RECORDS),
    "JSON": as_json(RECORDS),
    "JSON in a wrapper": as_json({"version": 2, "data": RECORDS}),
    "JSON rows": as_json(LONG),
    "JSON columns": as_json({name: [r[name] for r in RECORDS] for name in LONG[0]}),
    "JSON by item": as_json({"a": {"ann": "cat", "bob": "dog"}, "b": {"ann": "dog", "bob": "dog"}}),
    "JSON with nested votes": as_lines(
        {"id": item, "votes": [{"user": w, "label": [v]} for i, w, v in VOTES if i == item]}
        for item in "ab"
    ),
    "Parquet": parquet(pl.DataFrame(RECORDS).cast({"label": pl.Categorical})),
    "frame": pl.DataFrame(RECORDS),
    "gzip": Source("votes.csv.gz", gzip.compress(table(LONG).data)),
    "zip": archive(table(LONG, "out/votes.csv"), text("Hello", "README.txt")),
    "wide": table(WIDE),
    "wide with titles": table(TITLES + WIDE, delimiter=";"),
    "wide from pandas": table([("", "ann", "bob"), *WIDE[1:]]),
    "wide workbook": workbook({"Votes": WIDE}),
    "one row an annotator": table(
        [("rater", "a", "b"), ("ann", "cat", "dog"), ("bob", "dog", "dog")]
    ),
    "pairs": text("id,rater1,label1,rater2,label2\na,ann,cat,bob,dog\nb,bob,dog,ann,dog"),
}


@pytest.mark.parametrize("name", SAME)
def test_the_same_table_saved_another_way(name):
    assert votes(SAME[name]) == VOTES
    assert reading(SAME[name]).items["item"].to_list() == ["a", "b"]


def test_cells_are_text():
    rows = [("007", "01", "None"), ("7", "1", "NA"), ("1e3", "1", "null")]
    assert votes(table([LONG[0], *rows])) == sorted(rows)
    assert votes(as_lines([{"item": 10**20 + 1, "worker": 1, "label": True}])) == [
        ("100000000000000000001", "1", "true")
    ]


def test_numbers_in_typed_files_lose_no_digit_and_gain_none():
    rows = [(123456789012345, 7.0, 3), (2, 8.0, 2.5)]
    wanted = [("123456789012345", "7", "3"), ("2", "8", "2.5")]
    assert votes(workbook({"Votes": [LONG[0], *rows]})) == wanted
    assert votes(parquet(pl.DataFrame(rows, LONG[0], orient="row"))) == wanted


def test_spellings_are_one_class():
    counts = {"Cat": 2, "cat ": 1, "3.0": 1, "3": 1, "3.5": 1}
    assert spellings(counts) == {"Cat": "Cat", "cat ": "Cat", "3.0": "3", "3": "3", "3.5": "3.5"}
    assert {label for _, _, label in votes(table(LONG), classes=["CAT"])} == {"CAT", "dog"}


def test_the_last_vote_counts_and_the_report_says_so():
    source = table([*LONG, ("a", "ann", "DOG"), ("c", "ann", ""), ("c", "bob", "-1")])
    assert votes(source, missing=("-1",)) == [("a", "ann", "dog"), *VOTES[1:]]
    assert reading(source, missing=("-1",)).report.lines()[2:] == [
        "Dropped 1: cells marked as missing",
        "Dropped 1: empty labels",
        "Merged 1: labels in another spelling of their class",
        "Merged 1: repeated votes (an annotator's last one counts)",
    ]


@pytest.mark.parametrize("label", ["négatif très", "naïve", "£5", "año niño", "“it’s” 40 €"])
def test_windows_text_is_decoded_and_named(label):
    found = reading(table([LONG[0], ("a", "ann", label)], encoding="cp1252"))
    assert found.votes["label"].to_list() == [label]
    assert found.report.encodings == ["Windows-1252"]


def test_the_encoding_can_be_named():
    source = table([LONG[0], ("a", "ann", "zażółć")], encoding="cp1250")
    assert votes(source, encoding="cp1250") == [("a", "ann", "zażółć")]
    assert refused(source, "line 2: .*utf-8", encoding="utf-8").option == "encoding"
    refused(source, "--encoding", encoding="no such thing")


def test_content_gold_and_seconds_come_along():
    found = reading(text("id;worker;label;text;truth;seconds\na;ann;cat;Miaow;Cat;2,5"))
    assert content(found) == {"a": {"text": "Miaow"}}
    assert gold(found) == {"a": "cat"}
    assert found.votes["seconds"].to_list() == [2.5]


def test_a_gold_flag_is_no_class():
    assert gold(reading(text("item,worker,label,gold\na,ann,cat,true\nb,ann,dog,false"))) == {}


def test_stray_quotes_swallow_no_rows():
    source = text('item,text,worker,label\na,5" nail,ann,x\nb,"Big" one,ann,y\nc,6" nail,ann,z')
    assert votes(source) == [("a", "ann", "x"), ("b", "ann", "y"), ("c", "ann", "z")]


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("b,,dog,x\n", "line 6: the annotator is missing"),
        (",ann,dog,x\n", "line 6: the item is missing"),
        ("b,ann,dog,x, y\n", "line 6: this row has 5 cells"),
        ('b,ann,dog,"x\nc,ann,dog,y\n', "line 6: a quote"),
        ("a,bob,dog,other\n", 'line 6: item "a" has .*"other".* line 3'),
        ("worker,item,label,text\n", "line 6: a second header"),
        ("b,ann,d\0g,x\n", "line 6: .*NUL"),
    ],
)
def test_faults_name_their_true_line(rest, message):
    start = 'Title\nitem,worker,label,text\na,ann,cat,"two\nlines"\n\n'
    refused(text(start + rest), f"^votes.csv, {message}")


def test_lines_of_workbooks_and_json():
    refused(workbook({"Votes": [(), (), *LONG, ("c", None, "cat")]}), "line 8: the annotator")
    refused(as_json([RECORDS[0], {"item": "b", "label": "cat"}]), "line 7: the annotator")
    refused(text('{"item": 1}\n{"item": oops, "worker": 2}\n', "v.jsonl"), "line 2: .*not valid")


@pytest.mark.parametrize(
    ("written", "option"),
    [
        ("a,ann,cat\na,bob,dog\nb,ann,dog", "no_header"),
        ("0,0,1\n0,1,1\n1,0,0\n1,1,1", "no_header"),
        ("a,cat,dog\nb,dog,dog\nc,cat,cat", "no_header"),
        ("x,y,z\n0,0,1\n0,1,1\n1,0,0\n1,1,1\n2,0,1\n2,1,1", "layout"),
        ("item,label\na,cat", "worker"),
        ("item,worker,label,label\na,ann,cat,dog", "label"),
        ("item,worker,answer,rating\na,ann,cat,3", "label"),
        ("item,worker,species,mood\na,ann,cat,calm", "question"),
        ("item,worker,question,answer\na,ann,species,cat\na,ann,mood,calm", "question"),
        ("id,text,worker,label\n1,Purr,ann,cat\n2,Purr,bob,cat", "item"),
        ("item,worker,category,mood\na,v,pet,calm\na,w,pet,wild\nb,v,toy,wild", "question"),
        ("id,cat,dog\na,3,0\nb,1,2\nc,0,3\nd,2,1", "layout"),
        ("id,label,ann,bob\na,cat,cat,dog\nb,dog,dog,dog", "layout"),
        ("id,ann_pet,bob_pet,ann_mood,bob_mood\na,cat,cat,calm,calm", "question"),
        ("id,ann_pet,bob_pet,ann_wild,bob_wild\na,yes,yes,no,yes\nb,no,no,no,no", "layout"),
    ],
)
def test_where_two_readings_are_plausible_it_asks(written, option):
    assert refused(text(written), "--" + option.replace("_", "-")).option == option


def test_options_settle_it():
    assert votes(table(VOTES), no_header=True) == VOTES
    assert votes(table(v[::-1] for v in VOTES), no_header=True, item="3", label="1") == VOTES
    assert votes(table([("x", "y", "z"), *VOTES]), item="x", worker="Y", label="z") == VOTES
    assert votes(text("id,ann\na,cat"), layout="wide") == [("a", "ann", "cat")]
    several = text("item,worker,question,answer\na,ann,species,cat\na,ann,mood,calm")
    assert votes(several, question="Mood") == [("a", "ann", "calm")]
    assert refused(table(LONG), 'no column "nope"', item="nope").choices == list(LONG[0])
    refused(table(LONG), "long or wide", layout="tall")
    refused(table(LONG), 'no question "mood"', question="mood")


@pytest.mark.parametrize("name", ["*", "^.*$", "line", "item.1"])
def test_any_name_can_head_a_column(name):
    rows = [("id", name, "bob"), *WIDE[1:]]
    for source in (table(rows), pl.DataFrame(rows[1:], rows[0], orient="row")):
        assert {worker for _, worker, _ in votes(source)} == {name, "bob"}


def test_a_key_of_two_columns():
    source = text("query,doc_id,worker,label\nq,1,v,yes\nr,1,v,no\nq,2,v,no\nr,2,v,no")
    assert refused(source, "--item").choices[0] == "doc_id+query"
    assert votes(source, item="doc_id+query")[:2] == [("1 | q", "v", "yes"), ("1 | r", "v", "no")]


def test_a_response_that_was_judged_is_not_the_label():
    rows = [(item, who, f"Reply {item}, " * 9, label) for item, who, label in VOTES]
    for name in ("rating", "helpfulness"):
        source = table([("id", "annotator", "response", name), *rows])
        assert votes(source) == VOTES
        assert list(content(reading(source))["a"]) == ["response"]


def test_wide_tables_tell_annotators_from_other_columns():
    found = reading(
        text(
            "id,blurb,source,expert,rater 1,rater 2,majority,gold,notes\n"
            "a,It purrs,web,cat,cat,bird,cat,cat,dog\n"
            "b,It barks,shop,dog,dog,,dog,,\n"
        )
    )
    assert found.annotators["worker"].to_list() == ["expert", "rater 1", "rater 2"]
    assert content(found)["a"] == {"blurb": "It purrs", "source": "web"}
    assert gold(found) == {"a": "cat"}


def test_a_wide_table_keeps_an_annotator_who_used_labels_of_their_own():
    source = text("id,ann,bob,cy\na,cat,cat,bird\nb,dog,dog,\nc,cat,dog,cat")
    assert ("a", "cy", "bird") in votes(source)


def test_a_wide_table_without_keys_numbers_its_rows():
    found = reading(text("ann,bob\ncat,dog\ndog,dog\ndog,cat"))
    assert found.items.select("item", "numbered").rows() == [("1", True), ("2", True), ("3", True)]


def test_ids_that_a_spreadsheet_rounded_are_not_merged():
    refused(text("item,worker,label\n1.23457E+18,ann,cat\n1.23457E+18,ann,dog"), "rounded")


def test_several_sheets_need_a_choice():
    book = workbook({"March": LONG, "April": LONG[:2]})
    assert refused(book, "--sheet").choices == ["March", "April"]
    assert votes(book, sheet="april") == VOTES[:1]


def test_predictions_are_a_classifiers_votes():
    found = reading(text("id,label,prediction,confidence\na,dog,cat,0.9"), classifier="bert")
    assert found.votes.select("item", "worker", "label", "kind").rows() == [
        ("a", "bert", "cat", "classifier")
    ]
