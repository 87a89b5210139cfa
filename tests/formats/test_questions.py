"""Reading for a project, which takes all of a file's questions."""

import pytest

from aggregator.formats import Ambiguous
from tests.formats.files import (
    LONG,
    as_json,
    by_question,
    content,
    reading,
    refused,
    table,
    text,
)
from tests.formats.test_damage import SEEDS
from tests.formats.test_platforms import annotation, batch, result, task

KEYS = ["rating", "topic"]
TWO = text("item,worker,rating,topic\na,ann,1,food\na,bob,2,staff\nb,ann,2,staff\nb,bob,2,")
BOTH = {"rating": ["1", "2", "2", "2"], "topic": ["food", "staff", "staff"]}
ROWS = "item,worker,question,label\n"


def read_votes(source, questions=KEYS, **options):
    return by_question(reading(source, questions=questions, **options).votes)


def read_gold(source, kind="gold", questions=KEYS, **options):
    return by_question(reading(source, kind, questions=questions, **options).gold)


@pytest.mark.parametrize("questions", [[], ["label"], KEYS])
def test_every_question_of_an_export_is_read(questions):
    source = batch("Answer.rating Answer.topic", ("H", "w", "1", "food"))
    assert read_votes(source, questions) == {"rating": ["1"], "topic": ["food"]}
    assert read_votes(source, questions, question="Topic") == {"topic": ["food"]}
    assert isinstance(refused(source, "two questions"), Ambiguous)


def test_the_label_option_picks_one_question():
    assert read_votes(TWO, label="topic") == {"topic": BOTH["topic"]}
    assert read_votes(TWO, label="rating", question="topic") == {None: BOTH["rating"]}
    source = batch("Answer.rating Answer.topic", ("H", "w", "1", "food"))
    assert read_votes(source, label="Answer.topic") == {"topic": ["food"]}


def test_remarks_free_text_and_several_labels_are_left_out():
    rows = [
        (f"H{n}", "w", "1", "Thanks", f"It has {n} words and a few more", "a|b") for n in range(5)
    ]
    source = batch("Answer.rating Answer.comments Answer.why Answer.tags", *rows)
    found = reading(source, questions=[])
    assert by_question(found.votes) == {"rating": ["1"] * 5}
    assert found.report.dropped["answers to other questions"] == 15
    assert found.report.questions == ["rating", "why", "tags"]
    assert 'Not read as questions: "comments", "why" and "tags".' in found.report.notes
    refused(source, "several labels", questions=[], question="tags")
    refused(batch("Answer.tags", ("H", "w", "a|b")), "several labels", questions=KEYS)
    assert set(read_votes(source, ["rating", "comments"])) == {"rating", "comments"}


def test_spans_are_left_out_and_long_labels_are_not():
    neither = "Neither agree nor disagree"
    given = [result("a", choices=[neither]), result("b", rating=1), result("c", start=0, end=1)]
    source = as_json([task(annotation(1, *given), annotation(2, *given))])
    assert read_votes(source, []) == {"a": [neither] * 2, "b": ["1"] * 2}


def test_a_file_with_no_name_for_its_question():
    unnamed = {None: ["cat", "dog", "dog", "dog"]}
    for questions in (None, [], ["label"], KEYS):
        assert read_votes(table(LONG), questions) == unnamed
    for questions in (KEYS, ["label", "topic"]):
        assert read_votes(table(LONG), questions, question="Topic") == unnamed
        assert read_gold(text("item,label\na,x"), "gold", questions, question="topic") == {
            None: ["x"]
        }
    refused(table(LONG), 'no question "mood"', questions=KEYS, question="mood")


def test_a_column_named_as_one_question_is_not_read_as_another():
    refused(
        text("item,worker,rating\na,w,1"),
        '"topic"; the file has "rating"',
        questions=KEYS,
        question="topic",
    )
    refused(
        text("item,rating\na,1"),
        'no question "topic"',
        kind="gold",
        questions=KEYS,
        question="topic",
    )


@pytest.mark.parametrize("questions", [[], KEYS, ["Rating", "TOPIC", "mood"]])
def test_columns_named_as_questions(questions):
    assert read_votes(TWO, questions) == BOTH
    assert read_votes(TWO, questions, question="topic") == {"topic": BOTH["topic"]}


def test_with_one_key_a_label_column_is_the_only_question():
    assert read_votes(TWO, ["topic"]) == read_votes(TWO, None) == {None: BOTH["rating"]}


@pytest.mark.parametrize("keys", ["label topic", "class category", "status subject", "model title"])
def test_keys_win_over_the_usual_meaning_of_their_names(keys):
    first, second = keys = keys.split()
    source = text(f"item,worker,{first},{second}\na,v,rejected,x\na,w,rejected,x\nb,v,y,z\nb,w,y,z")
    found = reading(source, questions=keys)
    assert by_question(found.votes) == {first: ["rejected"] * 2 + ["y"] * 2, second: [*"xxzz"]}
    assert content(found) == {"a": {}, "b": {}}


def test_questions_with_the_same_scale_are_not_annotators():
    files = [text("item,rating,topic\na,1,2\nb,2,1", f"{name}.csv") for name in ("ann", "bob")]
    assert reading(files, questions=KEYS).annotators["worker"].to_list() == ["ann", "bob"]


@pytest.mark.parametrize("label", ["rating", "mood"])
def test_what_describes_an_item_or_an_annotator_is_no_question(label):
    rows = "a,ann,1,web,PL\na,bob,2,web,US\nb,ann,2,app,PL\nb,bob,1,app,US"
    found = reading(text(f"item,worker,{label},source,country\n{rows}"), questions=[])
    assert list(by_question(found.votes).values()) == [[*"1221"]]
    assert content(found) == {"a": {"source": "web"}, "b": {"source": "app"}}


def test_a_unanimous_question_in_a_flat_export():
    source = text("_unit_id,_worker_id,rating,topic\n1,v,1,food\n1,w,2,food")
    assert read_votes(source) == {"rating": ["1", "2"], "topic": ["food", "food"]}


def test_a_question_column_that_holds_keys_is_not_content():
    assert read_votes(text(ROWS + "a,w,topic,food"), ["label", "topic"]) == {"topic": ["food"]}
    assert content(reading(text(ROWS + "a,w,Why?,x"), questions=KEYS)) == {
        "a": {"question": "Why?"}
    }


def test_repeats_and_spellings_go_by_question():
    rows = "a,w,p,no\na,w,q,YES\na,w,p,yes\nb,w,p,yes\nb,w,q,YES\nc,w,p,Yes"
    found = reading(text(ROWS + rows), questions=[], classes=["yEs"])
    assert by_question(found.votes) == {"p": ["yes"] * 3, "q": ["YES"] * 2}
    assert found.report.merged["repeated votes (an annotator's last one counts)"] == 1
    assert read_votes(text(ROWS + rows), [], question="q", classes=["yEs"]) == {"q": ["yEs"] * 2}


def test_mass_repeats_go_by_question():
    rows = "".join(f"{n},w,{q},{q}\n" for n in range(30) for q in "pqr")
    same = "".join(f"{n},w,p,p\n" for n in range(30))
    assert len(read_votes(text(ROWS + rows + same), [])) == 3
    refused(text(ROWS + rows + same.replace("p\n", "x\n")), "30 of 30 cases", questions=[])


def test_the_class_limit_goes_by_question():
    def source(count):
        return text(ROWS + "".join(f"{n},w,{q},{q}{n}\n" for n in range(count) for q in KEYS))

    assert reading(source(600), questions=KEYS).votes.height == 1200
    refused(source(1001), '1,001 different labels for "rating"', questions=KEYS)


def test_hundreds_of_questions_are_asked_about():
    refused(
        text(ROWS + "".join(f"a,w,q{n},x\n" for n in range(300))), "300 questions", questions=[]
    )


def test_files_share_a_question_however_they_spell_it():
    first = batch("Answer.Topic Answer.rating", ("H", "w", "food", "1"))
    second = text("item,worker,topic\nH,w,staff", "later.csv")
    assert read_votes([first, second]) == {"Topic": ["staff"], "rating": ["1"]}


@pytest.mark.parametrize("questions", [None, ["label"]])
def test_files_for_one_question_are_about_that_one(questions):
    files = [text(f"item,worker,{name}\na,w,{name}", f"{name}.csv") for name in ("mood", "tone")]
    assert read_votes(files, questions) == {None: ["tone"]}


@pytest.mark.parametrize("source", SEEDS, ids=range(len(SEEDS)))
def test_one_key_changes_nothing(source):
    try:
        plain = reading(source)
    except Ambiguous:
        return
    found = reading(source, questions=["label"])
    for name in ("votes", "items", "annotators", "gold"):
        assert getattr(found, name).equals(getattr(plain, name))


@pytest.mark.parametrize(
    "source",
    [
        "item,rating,topic\na,1,food\nb,2,",
        "item,rating_gold,gold_topic\na,1,food\nb,2,",
        "item,question,label\na,rating,1\na,topic,food\nb,rating,2",
        "item,question,label\na,rating,1\nc,topic,food\nb,rating,2",
        "item,question,truth,label,rating,rating_confidence,rating_status,topic,topic_status\n"
        "a,Why?,x,y,1,0.9,ok,food,ok\nb,How?,x,y,2,0.8,ok,,unlabelled",
        "INPUT:id\tGOLDEN:rating\tGOLDEN:topic\na\t1\tfood\nb\t2\t",
    ],
)
def test_gold_for_several_questions(source):
    assert read_gold(text(source)) == {"rating": ["1", "2"], "topic": ["food"]}
    assert read_gold(text(source), question="topic") == {"topic": ["food"]}


def test_gold_for_one_question():
    assert read_gold(text("item,text,rating\na,Purr,1")) == {"rating": ["1"]}
    assert read_gold(text("item,topic,gold\na,food,1")) == {None: ["1"]}
    dataset = text("item,answer,topic,topic_confidence,topic_status\na,Paris,food,0.9,ok")
    assert read_gold(dataset, questions=["topic"]) == {"topic": ["food"]}
    labels = text("item,label,confidence,margin,votes,status\na,food,1,1,3,ok")
    assert read_gold(labels, questions=["label", "status"]) == {None: ["food"]}


def test_gold_contradicts_itself_only_within_a_question():
    source = text("item,question,label\na,rating,1\na,topic,food\na,topic,staff")
    refused(source, 'line 4: .*"staff" here, but "food"', kind="gold", questions=KEYS)


@pytest.mark.parametrize("kind", ["votes", "gold", "items"])
def test_an_exports_gold_keeps_its_question(kind):
    source = text("_unit_id,_worker_id,rating,rating_gold,topic,topic_gold\n1,w,1,2,food,staff")
    assert read_gold(source, kind) == {"rating": ["2"], "topic": ["staff"]}


def test_gold_that_names_no_question():
    one = batch("Input.gold Answer.topic", ("H", "w", "food", "food"))
    assert read_gold(one, "votes") == {"topic": ["food"]}
    two = batch("Input.gold Answer.topic Answer.rating", ("H", "w", "food", "food", "1"))
    found = reading(two, questions=KEYS)
    assert found.gold.is_empty()
    assert found.report.dropped["gold labels that name none of the several questions"] == 1
    assert read_gold(two, "votes", question="topic") == {"topic": ["food"]}


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("items", text("id,text,gold_rating,Topic_gold\na,Purr,1,food")),
        ("items", as_json([{"id": "a", "text": "Purr", "rating_gold": 1, "topic_gold": "food"}])),
        ("votes", text("id,worker,text,rating,topic,rating_gold,topic_gold\na,w,Purr,2,x,1,food")),
        (
            "votes",
            batch(
                "Input.text Input.rating_gold Input.topic_gold Answer.rating Answer.topic",
                ("a", "w", "Purr", "1", "food", "2", "x"),
            ),
        ),
    ],
)
def test_gold_columns_named_after_keys_are_never_content(kind, source):
    found = reading(source, kind, questions=KEYS)
    assert by_question(found.gold) == {"rating": ["1"], "topic": ["food"]}
    assert content(found) == {"a": {"text": "Purr"}}


def test_gold_label_is_the_gold_of_the_question_keyed_label():
    source = text("id,text,gold_label,gold_topic\na,Purr,cat,food")
    assert read_gold(source, "items", ["label", "topic"]) == {"label": ["cat"], "topic": ["food"]}
