"""Files that have a plausible wrong reading."""

import pandas as pd
import pytest

from aggregator import aggregate
from aggregator.errors import InputError
from tests.formats.files import LONG, content, reading, refused, table, text, votes

PAIRS = [("cat", "dog"), ("dog", "dog"), ("cat", "cat"), ("dog", "cat")] * 2
STAMP = "2026-03-02 10:15:00"


def sheet(*more, footer=()):
    rows = [(n, a, b, *[a] * len(more)) for n, (a, b) in enumerate(PAIRS)]
    return table([("id", "ann", "bob", *more), *rows, footer])


@pytest.mark.parametrize("name", ["answer", "worker_label", "sentiment"])
def test_a_data_sets_own_label_is_not_taken_for_the_votes(name):
    source = text(f"item,label,worker,{name}\na,x,ann,x\na,x,bob,y\nb,y,ann,y\nb,y,bob,y")
    assert refused(source, "two questions").choices == ["label", name]
    found = reading(source, question=name)
    assert found.votes["label"].to_list() == list("xyyy")
    assert content(found) == {"a": {}, "b": {}}


@pytest.mark.parametrize("name", ["Final (adjudicated)", "MV", "Match?", "n_agree", "isRetweet"])
def test_a_derived_column_is_neither_an_annotator_nor_content(name):
    found = reading(sheet(name))
    assert 'Read as annotators: "ann" and "bob".' in found.report.lines()
    assert found.votes.height == 16
    assert content(found)["0"] == {}


def test_annotators_may_all_be_named_like_verdicts():
    assert len(votes(text("id,ann_result,bob_result\na,x,y\nb,y,x"))) == 4


def test_an_annotators_own_codes_are_no_content():
    rows = [(n, a[0], a, b, b[0].upper() * 2) for n, (a, b) in enumerate(PAIRS)]
    found = reading(table([("id", "topic", "ann", "bob", "cy"), *rows]))
    assert content(found)["0"] == {"topic": "c"}


@pytest.mark.parametrize("footer", [("Total", 8, 8), ("Average:", 2.25, 1.5)])
def test_a_footer_is_no_item(footer):
    assert votes(sheet(footer=footer)) == votes(sheet())


def test_an_item_may_be_called_mean():
    assert len(votes(text("item,ann,bob\nkind,1,2\nnice,2,1\nmean,2,2"))) == 6


def test_a_wide_table_without_keys_keeps_its_first_annotator():
    assert len(votes(text("ann,bob\na,a\nb,a\na,a"), layout="wide")) == 6


@pytest.mark.parametrize("index", [[10, 20, 30], [0, 1, 2], [5, 1, 3]])
def test_a_wide_pandas_frame_is_keyed_by_its_index(index):
    frame = pd.DataFrame({"ann": ["x", None, "y"], "bob": ["x", None, "y"]}, index=index)
    result = aggregate(frame, "majority", gold={index[2]: "x"})
    assert list(result.items) == [str(index[0]), str(index[2])]
    assert list(result.statuses) == ["ok", "gold"]


def test_an_index_that_repeats_is_refused():
    with pytest.raises(InputError, match="index repeats"):
        aggregate(pd.DataFrame({"ann": list("xy"), "bob": list("yx")}, index=[1, 1]))


def test_a_form_that_is_sent_for_each_item_asks():
    rows = [(STAMP, "a@example.org", f"clip{n}", a) for n, (a, _) in enumerate(PAIRS)]
    source = table([("Timestamp", "Email Address", "Which clip?", "Its mood?"), *rows])
    assert refused(source, "--item").option == "item"
    assert votes(source, item="Which clip?")[1] == ("clip1", "a@example.org", "dog")


def test_questions_about_the_respondent_are_no_items():
    items = ["Purr", "Woof", "Hiss", "Did you hear that?"]
    header = ("Timestamp", "I consent", "Is English your language?", "How sure were you?", *items)
    found = reading(table([header, *[(STAMP, "Yes", "Yes", 2, 1, 2, 1, 2)] * 2]))
    assert found.items["item"].to_list() == items


def test_numbered_answers_that_share_nothing_are_questions():
    header = ("HITId", "WorkerId", "Input.text1", "Input.text2", "Answer.q1", "Answer.q2")
    rows = [(n, "ann", "a", "b", a, b == "cat") for n, (a, b) in enumerate(PAIRS)]
    assert refused(table([header, *rows]), "two questions").choices == ["q1", "q2"]


def test_votes_that_mostly_repeat_with_another_label_ask():
    source = table([LONG[0], *((n, "ann", label) for n in range(20) for label in "xy")])
    assert refused(source, "20 of 20 .*several labels").choices == ["long"]
    assert {label for _, _, label in votes(source, layout="long")} == {"y"}


@pytest.mark.parametrize(
    ("rows", "shown"),
    [
        ("id,text,label,expected,is_gold\na,Purr,cat,cat,1", ["text"]),
        (
            "id,question,answer,original_text\na,Who?,Tom,Hm",
            ["question", "answer", "original_text"],
        ),
        ("id,label\na,cat", ["label"]),
    ],
)
def test_answers_are_kept_out_of_content(rows, shown):
    assert list(content(reading(text(rows), "items"))["a"]) == shown


def test_an_input_that_holds_the_answer_is_counted():
    found = reading(text("HITId,WorkerId,Input.text,Input.label,Answer.pet\nh,ann,Purr,cat,dog"))
    assert content(found) == {"h": {"text": "Purr"}}
    assert any(line.startswith('Dropped 1: cells of "label"') for line in found.report.lines())


@pytest.mark.parametrize("label", ["À revoir", "Öl", "€5", "°C", "Étiquette"])
def test_short_western_files(label):
    rows = [(n, "ann", label) for n in range(30)]
    assert votes(table([LONG[0], *rows], encoding="cp1252"))[0][2] == label


def test_an_accent_far_into_a_file():
    source = table([LONG[0], *[("a" * 100, n, "x") for n in range(3000)], ("b", "ann", "é")])
    assert votes(source)[-1][2] == "é"


def test_rejected_rows_are_no_votes():
    source = text("item,worker,label,status\na,ann,x,approved\na,bob,y,Rejected\nb,ann,y,")
    assert votes(source) == [("a", "ann", "x"), ("b", "ann", "y")]


def test_qualtrics():
    rows = [
        ("StartDate", "Status", "ResponseId", "RecipientEmail", "Q1", "Q2", "Q3"),
        (
            "Start Date",
            "Response Type",
            "Response ID",
            "Recipient Email",
            "I consent",
            "Purr",
            "Grr",
        ),
        ['{"ImportId":"x"}'] * 7,
        (STAMP, "Survey Preview", "R_0", "", "Yes", "dog", "dog"),
        (STAMP, "IP Address", "R_1", "", "Yes", "cat", "dog"),
    ]
    assert votes(table(rows)) == [("Q2", "R_1", "cat"), ("Q3", "R_1", "dog")]
    assert content(reading(table(rows)))["Q2"] == {"text": "Purr"}
