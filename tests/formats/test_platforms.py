import json

import polars as pl
import pytest

from tests.formats.files import (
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
)


def batch(header, *rows):
    """A Mechanical Turk batch. Each row starts with its HIT and its worker."""
    names = ["HITId", "WorkerId", *header.split(), "AssignmentStatus", "Approve", "Reject"]
    return table([names, *((*row, "Approved") for row in rows)], quoting=1)


def test_mturk_keys_items_by_hit_when_an_id_is_reused():
    header = "Input.id Input.url Answer.pet"
    reused = batch(header, ("H1", "w", "1", "a.png", "cat"), ("H2", "w", "1", "b.png", "dog"))
    assert votes(reused) == [("H1", "w", "cat"), ("H2", "w", "dog")]
    true = batch(header, ("H1", "v", "1", "a.png", "cat"), ("H2", "w", "1", "a.png", "dog"))
    assert votes(true) == [("1", "v", "cat"), ("1", "w", "dog")]
    assert votes(reused, item="url") == [("a.png", "w", "cat"), ("b.png", "w", "dog")]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Answer.pet.labels", ['["cat"]']),
        ("Answer.pet.cat Answer.pet.dog", ["TRUE", "FALSE"]),
        ("Answer.cat.cat Answer.dog.dog", ["true", "false"]),
        ("Answer.pet Answer.worker_feedback", ["cat", "Nice task"]),
        ("Answer.taskAnswers", ['[{"cat": {"on": true}, "dog": {"on": false}}]']),
        ("Answer.taskAnswers", ['[{"pet": {"cat": true, "dog": false}, "comments": "Hi"}]']),
        ("Answer.taskAnswers", ['[{"pet": {"labels": ["cat"]}}]']),
    ],
)
def test_mturk_answer_widgets(header, cells):
    assert votes(batch(header, ("H", "w", *cells))) == [("H", "w", "cat")]


@pytest.mark.parametrize(
    ("header", "cells", "message"),
    [
        ("Answer.pet.labels", ['["cat", "dog"]'], "several labels"),
        ("Answer.pet", ["cat|dog"], "several labels"),
        ("Answer.cat.on Answer.dog.on", ["true", "true"], "several labels"),
        ("Answer.box.boundingBoxes", ['[{"left": 1, "label": "cat"}]'], "regions"),
        ("Input.text Answer.Q1 Answer.Q2", ["Purr", "cat", "calm"], "two questions"),
        ("Input.a1 Input.a2 Input.a3 Answer.Q1 Answer.Q2", [*"xyzxy"], "two questions"),
        ("Answer.taskAnswers", ["[{"], "line 2: taskAnswers"),
    ],
)
def test_mturk_refusals(header, cells, message):
    refused(batch(header, ("H", "w", *cells)), message)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Answer.Q1Answer Answer.Q2Answer", ["cat", "dog"]),
        ("Answer.pet_1.label Answer.pet_2.label", ["cat", "dog"]),
        ("Answer.taskAnswers", ['[{"pet1": "cat", "pet2": "dog"}]']),
        (
            "Answer.cat1.on Answer.dog1.on Answer.cat2.on Answer.dog2.on",
            ["true", "false", "false", "true"],
        ),
    ],
)
def test_mturk_slots(header, cells):
    source = batch(f"Input.url_1 Input.url_2 {header}", ("H", "w", "a.png", "b.png", *cells))
    assert votes(source) == [("H-1", "w", "cat"), ("H-2", "w", "dog")]
    assert content(reading(source)) == {"H-1": {"url": "a.png"}, "H-2": {"url": "b.png"}}


def test_mturk_slots_are_not_confused_by_pairs_of_sentences():
    source = batch("Input.sentence1 Input.sentence2 Answer.same", ("H", "w", "A", "B", "no"))
    assert content(reading(source)) == {"H": {"sentence1": "A", "sentence2": "B"}}


def test_toloka_without_task_ids():
    header = ["INPUT:b", "INPUT:a", "OUTPUT:same", "GOLDEN:same", "ASSIGNMENT:worker_id"]
    header += ["ASSIGNMENT:started", "ASSIGNMENT:submitted"]
    times = ("2026-03-02T10:15:00.500", "2026-03-02T10:15:10.500")
    rows = [("y", "x", "yes", "no", "w", *times), ("z" * 3000, "x", "no", "", "w", *times)]
    found = reading(table([header, *rows], delimiter="\t"))
    assert found.votes["item"][0] == "x | y"
    assert len(found.votes["item"][1]) < 200
    assert found.votes["seconds"].to_list() == [5, 5]
    assert gold(found) == {"x | y": "no"}


APPEN = "_unit_id,_worker_id,_tainted,which_pet,which_pet_gold,which_pet_gold_reason,blurb\n"


def test_appen_with_unanimous_answers_and_unknown_input_names():
    source = text(APPEN + "1,w,false,cat,,,Purr\n1,v,TRUE,cat,,,Purr")
    assert votes(source) == [("1", "w", "cat")]
    assert content(reading(source)) == {"1": {"blurb": "Purr"}}


def test_appen_multi_select():
    refused(text(APPEN + '1,w,false,"cat\ndog",cat,,Purr'), "line 2: .*several labels")
    assert gold(reading(text(APPEN + '1,w,false,cat,"cat\ndog",,Purr'))) == {}


def result(name, **value):
    return {"from_name": name, "to_name": "text", "value": value}


def task(*annotations, key=1, words="Purr", **more):
    return {"id": key, "data": {"text": words}, "annotations": list(annotations), **more}


def annotation(worker, *results, **more):
    return {"completed_by": worker, "result": list(results), **more}


def test_label_studio_people_models_and_gold():
    person = {"id": 3, "email": "ann@example.org"}
    given = annotation(person, result("stars", rating=4), ground_truth=True, lead_time=3)
    prediction = {"model_version": "v2", "result": [result("stars", rating=5)]}
    source = as_json([task(given, predictions=[prediction]), task(key=2)])
    found = reading(source)
    assert found.votes.select("worker", "label", "seconds").rows() == [("ann@example.org", "4", 3)]
    assert gold(found) == {"1": "4"}
    assert found.items.height == 2
    assert "Dropped 1: model votes (keep them with --model-votes)" in found.report.lines()
    kept = reading(source, model_votes=True).votes.select("worker", "kind").rows()
    assert kept == [("ann@example.org", "person"), ("v2", "classifier")]


def test_label_studio_older_and_storage_exports():
    given = annotation(1, result("pet", choices=["cat"]))
    old = {"id": 1, "data": {}, "completions": [given, annotation(2, skipped=True)]}
    stored = given | {"id": 9, "task": {"id": 1, "data": {}}}
    assert votes(as_json([old])) == votes(as_json(stored)) == [("1", "1", "cat")]


def test_label_studio_reads_the_classification_beside_spans_and_notes():
    span = result("names", start=0, end=3, labels=["PET"])
    given = annotation(1, span, result("why", text=["Purrs"]), result("pet", choices=["cat"]))
    assert votes(as_json([task(given)])) == [("1", "1", "cat")]
    refused(as_json([task(given)]), "text spans", question="names")


def flat(worker, **answers):
    return {"id": 1, "annotator": worker, "annotation_id": worker, "lead_time": 1, **answers}


def test_label_studio_json_min():
    assert votes(as_json([flat(1, body="Purr", pet="cat")])) == [("1", "1", "cat")]
    assert votes(as_json([flat(1, stars=[{"rating": 4}])])) == [("1", "1", "4")]
    several = [flat(1, pet="cat"), flat(2, pet={"choices": ["cat", "dog"]})]
    refused(as_json(several), "line 9: .*several labels")
    two = as_json([flat(1, pet="cat", mood="calm"), flat(2, pet="dog", mood="wild")])
    assert refused(two, "two questions").choices == ["pet", "mood"]


def test_label_studio_flat_export_with_a_unanimous_question():
    two = as_json([flat(1, pet="cat", mood="calm"), flat(2, pet="dog", mood="calm")])
    assert votes(two, question="mood") == [("1", "1", "calm"), ("1", "2", "calm")]
    unanswered = as_json([flat(1, pet="cat", mood="calm"), flat(2, pet="dog")])
    refused(unanswered, "two questions")


def example(*labels):
    return {"id": 1, "text": "Purr", "label": list(labels), "Comments": [], "user": "poster"}


def test_doccano_in_folders_with_macos_leftovers():
    packed = archive(
        as_lines([example("cat")], "export/ann.lee.jsonl"),
        as_json([example("dog")], "export/bob.json"),
        as_lines([example()], "export/admin.jsonl"),
        text("id,text,label,Comments\n1,Purr,cat,\n", "export/cy.csv"),
        text("\0\5\26\7", "__MACOSX/export/._bob.json"),
    )
    assert votes(packed) == [("1", "ann.lee", "cat"), ("1", "bob", "dog"), ("1", "cy", "cat")]
    assert {item for item, _, _ in votes(packed, prefix=True)} == {"export:1"}


def test_doccano_refusals():
    refused(archive(as_lines([example("cat", "dog")])), "export.zip/votes.jsonl, line 1: .*several")
    refused(archive(as_lines([example([0, 4, "PET"])])), "text spans")


def prodigy(verdict, **more):
    return {"text": "Purr", "_input_hash": -1, "_session_id": "ann", "answer": verdict, **more}


def test_prodigy():
    binary = as_lines([prodigy("reject", label="DOG"), prodigy("accept", label="CAT")])
    assert refused(binary, "two questions").choices == ["DOG", "CAT"]
    assert votes(binary, question="DOG") == [("-1", "ann", "reject")]
    assert votes(as_lines([prodigy("accept", accept=[0])])) == [("-1", "ann", "0")]
    refused(as_lines([prodigy("reject", accept=["cat"])]), "no votes.*1 rejected")
    refused(as_lines([prodigy("accept", accept=[1, 2])]), "several labels")
    refused(as_lines([prodigy("accept", _view_id="ner_manual", spans=[])]), "text spans")


ARGILLA = {
    "id": "a",
    "fields": {"text": "Purr"},
    "responses": {
        "pet": [
            {"user_id": "ann", "value": "cat"},
            {"user_id": "bob", "value": "dog", "status": "discarded"},
        ]
    },
    "suggestions": {"pet": {"value": "dog", "agent": "gpt"}},
}
ARGILLA_1 = ARGILLA | {
    "responses": [{"user_id": "ann", "values": {"pet": {"value": "cat"}}, "status": "submitted"}],
    "suggestions": [{"question_name": "pet", "value": "dog", "agent": "gpt"}],
}
ARGILLA_FLAT = {
    "id": "a",
    "text": "Purr",
    "pet.responses": ["cat", "dog"],
    "pet.responses.users": ["ann", "bob"],
    "pet.responses.status": ["submitted", "draft"],
    "pet.suggestion": "dog",
    "pet.suggestion.agent": "gpt",
}


@pytest.mark.parametrize(
    "source", [as_json([ARGILLA]), as_lines([ARGILLA_1]), parquet(pl.DataFrame([ARGILLA_FLAT]))]
)
def test_argilla(source):
    assert votes(source) == [("a", "ann", "cat")]
    assert votes(source, model_votes=True) == [("a", "ann", "cat"), ("a", "gpt", "dog")]
    assert content(reading(source)) == {"a": {"text": "Purr"}}


def classifications(*rows):
    subject = json.dumps({"5": {"retired": None, "file": "a.png", "#answer": "cat"}})
    header = ("user_name", "workflow_id", "annotations", "subject_data", "subject_ids")
    return table([header, *(("ann", flow, json.dumps(tasks), subject, 5) for flow, tasks in rows)])


def test_zooniverse():
    combo = {"task": "T2", "value": [{"task": "T0", "value": [{"choice": "CAT", "answers": {}}]}]}
    drawing = {"task": "T1", "value": [{"x": 1, "y": 2}]}
    source = classifications((10, [combo, drawing]))
    assert votes(source) == [("5", "ann", "CAT")]
    assert content(reading(source)) == {"5": {"file": "a.png"}}
    two = classifications((10, [combo]), (11, [{"task": "T0", "value": "calm"}]))
    assert refused(two, "two questions").choices == ["10:T0", "11:T0"]
    assert votes(two, question="11:T0") == [("5", "ann", "calm")]


FORM = [
    ("Zeitstempel", "Punktzahl", "Wie alt bist du?", "Purr", "Woof", "Hiss", "Any comments?"),
    ("02.03.2026 10:15:00", "1 / 3", "31", "cat", "dog", "snake", "Fun"),
    ("02.03.2026 10:16:00", "2 / 3", "45", "dog", "dog", "snake", ""),
    ("02.03.2026 10:17:00", "0 / 3", "27", "cat", "cat", "snake", ""),
]


def test_google_forms_in_another_language_without_addresses():
    found = reading(table(FORM))
    assert found.items["item"].to_list() == ["Purr", "Woof", "Hiss"]
    assert found.annotators.select("worker", "numbered").rows() == [(n, True) for n in "123"]


def test_google_forms_with_a_question_titled_like_a_column():
    source = text("Timestamp,Username,Image,Image\n3/2/2026 10:15:00,a@example.org,cat,cat")
    assert [item for item, _, _ in votes(source)] == ["Image", "Image (2)"]


def test_google_forms_checkboxes():
    row = ("02.03.2026 10:18:00", "", "", "cat, dog", "", "", "")
    refused(table([*FORM, row]), "line 5: .*several labels")


@pytest.mark.parametrize("header", ["timestamp,item,worker,label", "Timestamp,pet,rater,species"])
def test_a_long_table_with_timestamps_is_no_form(header):
    rows = "".join(f"\n2026-03-02 10:15,{item},ann,cat" for item in "ab")
    assert votes(text(header + rows), item="2") == [("a", "ann", "cat"), ("b", "ann", "cat")]
    assert reading(text(header + rows), item="2").report.formats == ["long table"]


def test_a_long_table_with_timestamps_and_unknown_names_asks():
    rows = "".join(f"\n2026-03-02 10:15,{item},ann,cat" for item in "abc")
    refused(text("Timestamp,pet,rater,species" + rows), "--item")
