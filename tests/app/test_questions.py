"""A project that asks several things of each item."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.models import Item, OpenItem, Project, Question
from tests.app.cast import Cast
from tests.app.labellers import Labeller, add_items, configure, start

THREE = [
    {"key": "pet", "prompt": "Which animal?", "classes": ["cat", "dog"]},
    {"key": "size", "kind": "scale", "classes": ["small", "big"]},
    {"key": "mood", "optional": True, "classes": ["calm", "cross"]},
]
BOTH = {"pet": "cat", "size": "big"}
WIDE = "item,worker,pet,size\n" + "".join(
    f"i{n},w{w},{['cat', 'dog'][n % 2]},{['small', 'big'][n // 2]}\n"
    for n in range(4)
    for w in range(3)
)


@pytest.fixture
def cast(db):
    return Cast(THREE)


def answers(cast):
    return {(r["item"], r["worker"], r["question"]): r["label"] for r in cast.rows("votes.csv")}


def work(person, given=BOTH):
    keys, offer = [], person.next()
    while offer["item"]:
        keys.append(offer["item"]["key"])
        offer = person.post("votes", item=keys[-1], answers=given)["next"]
    return keys


def test_a_project_is_created_with_its_questions(cast):
    made = cast.site_admin.send("/api/projects/", name="New", questions=THREE).json()
    assert [
        {name: q[name] for name in spec} for q, spec in zip(made["questions"], THREE, strict=True)
    ] == THREE
    assert set(cast.annotator.get(f"{cast.api}questions/").json()[0]).isdisjoint(
        {"method", "params"}
    )


@pytest.mark.parametrize(
    "body",
    [
        {"questions": []},
        {"questions": [THREE[0], THREE[0] | {"key": "PET"}]},
        {"questions": [THREE[2]]},
        {"questions": [THREE[0] | {"key": "item"}]},
        {"questions": [THREE[0] | {"kind": "spans"}]},
        {"questions": [THREE[0] | {"colour": "red"}]},
        {"questions": [{"key": "a"}]},
        {"questions": THREE, "classes": ["a"]},
        {},
    ],
)
def test_questions_that_cannot_work_are_refused(cast, body):
    assert cast.site_admin.send("/api/projects/", name="New", **body).status_code == 400
    assert Project.objects.count() == 1


def test_one_screen_fills_one_slot_and_costs_one_vote(cast):
    ann, bob, cyd = start(cast, 3, people=3, votes_per_item=2, budget=5)
    assert work(ann, BOTH | {"mood": "calm"}) == ["i0", "i1", "i2"]
    assert (work(bob), work(cyd)) == (["i0", "i1"], [])
    assert len(answers(cast)) == 3 * 3 + 2 * 2
    assert list(Item.objects.order_by("id").values_list("filled", flat=True)) == [2, 2, 1]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"label": "cat"}, "in place of `label`"),
        ({"answers": {"pet": "cat"}}, "size"),
        ({"answers": BOTH | {"size": None}}, "size"),
        ({"answers": BOTH | {"size": "cat"}}, "size: 'cat'"),
        ({"answers": BOTH | {"size": ["big"]}}, "size"),
        ({"answers": BOTH | {"colour": "red"}}, "colour"),
        ({"answers": ["cat"]}, "object"),
        ({"answer_ids": {"x": 1}}, "ids"),
    ],
)
def test_a_vote_is_saved_whole_or_not_at_all(cast, body, cause):
    (ann,) = start(cast, 1, people=1)
    assert cause in str(ann.post("votes", status=400, item="i0", **body))
    assert answers(cast) == {}


def test_answers_can_be_changed_one_by_one_and_undone_together(cast):
    (ann,) = start(cast, 2, people=1)
    ann.post("votes", item="i0", answers=BOTH | {"mood": "calm"})
    assert (
        ann.post("votes", item="i0", answers={"pet": "dog", "mood": None})["next"]["labelled"] == 1
    )
    assert [vote["answers"] for vote in ann.get("history")["votes"]] == [
        {"pet": "dog", "size": "big"}
    ]
    assert ann.post("undo", item="i0")["next"]["item"]["key"] == "i0"
    assert answers(cast) == {}


def test_a_later_question_brings_items_back_to_those_who_answered_the_rest(cast):
    (ann,) = start(cast, 2, people=1, votes_per_item=1)
    work(ann)
    age = cast.admin.send(f"{cast.api}questions/", key="age", classes=["young", "old"]).json()
    cast.work()
    assert ann.next()["item"]["answers"] == BOTH
    ann.post("votes", item="i0", answers={"age": "old"})
    ann.post("undo", item="i0", question_ids=[age["id"]])
    assert len(answers(cast)) == 4
    assert work(ann, {"age": "old"}) == ["i0", "i1"]
    assert cast.admin.delete(f"{cast.api}questions/{age['id']}/").status_code == 202
    cast.work()
    assert (len(answers(cast)), ann.next()["reason"]) == (4, "complete")


def test_a_page_older_than_a_question_loses_no_answer(cast):
    (ann,) = start(cast, 3, people=1)
    pet = cast.admin.get(f"{cast.api}questions/").json()[0]
    offer = ann.post("votes", item=ann.key(), answer_ids={pet["id"]: pet["class_ids"][1]})["next"]
    assert (offer["item"]["key"], offer["item"]["answers"], offer["labelled"]) == (
        "i0",
        {"pet": "dog"},
        0,
    )


def test_the_last_required_question_stays(cast):
    pet, size, _ = (f"{cast.api}questions/{q.pk}/" for q in Question.objects.all())
    assert [cast.admin.delete(address).status_code for address in (pet, size)] == [202, 400]
    cast.work()
    assert cast.admin.send(size, "patch", optional=True).status_code == 400


def test_an_item_needs_votes_until_each_question_is_settled(cast):
    (ann,) = start(cast, 3, people=1, gold_rate=0)
    cast.upload("gold", "item,pet,size\ni0,cat,\ni1,dog,big\ni2,dog,\n")
    cast.reviewer.send(f"{cast.api}decisions/", item="i2", question="size", label="big")
    assert work(ann) == ["i0"]


def test_gold_on_one_question_is_enough_for_checks(cast):
    ann, bob = start(cast, 4, qualifying_items=1, min_gold_score=0.5, gold_rate=0)
    cast.upload("gold", "item,label\ni3,small\n", question="size")
    feedback = ann.post("votes", item=ann.key(), answers=BOTH)["feedback"]
    assert (feedback["correct"], feedback["answers"]) == (False, {"size": "small"})
    assert (ann.next()["state"], ann.next()["reason"]) == ("paused", "gold_score")
    assert work(bob, BOTH | {"size": "small"}) == ["i3", "i0", "i1", "i2"]


def test_an_adaptive_item_retires_when_all_its_questions_do(cast):
    configure(cast, adaptive=True, target_confidence=0.6)
    add_items(cast, 2)
    ann, bob = Labeller(cast, "ann"), Labeller(cast, "bob")
    work(ann)
    bob.post("votes", item="i0", answers=BOTH)
    bob.post("votes", item="i1", answers=BOTH | {"size": "small"})
    torn = {Item.objects.get(key="i1").pk}
    assert set(OpenItem.objects.values_list("id", flat=True)) == torn
    cast.aggregate()
    assert torn <= set(OpenItem.objects.values_list("id", flat=True))
    cast.reviewer.send(f"{cast.api}decisions/", item="i1", question="size", label="big")
    assert not torn & set(OpenItem.objects.values_list("id", flat=True))


def test_aggregate_runs_every_question_and_each_has_its_own_results(cast):
    cast.upload("votes", WIDE)
    last = cast.aggregate()
    assert (len(last["after"]), last["question"], last["vote_count"]) == (2, "mood", 0)
    cast.admin.post(
        f"{cast.api}runs/{cast.aggregate(question='size', method='majority')['id']}/adopt/"
    )
    assert [q.method for q in Question.objects.all()] == ["rcm", "majority", "rcm"]
    for key, expected in (
        ("pet", "cat dog cat dog"),
        ("size", "small small big big"),
        ("mood", "   "),
    ):
        assert " ".join(row["label"] for row in cast.rows(f"export.csv?question={key}")) == expected
    ordinal = [
        cast.admin.get(f"{cast.api}agreement/?question={k}").json()["ordinal_alpha"] for k in BOTH
    ]
    assert ordinal == [None, 1]
    assert (
        "Which animal?" in (page := cast.page("overview/?question=size"))
        and "No results yet" in page
    )


def test_news_of_one_question_leaves_the_others_current(cast):
    cast.upload("votes", WIDE)
    cast.aggregate()
    cast.upload("votes", "item,worker,size\ni0,w0,big\n")
    assert [q["out_of_date"] for q in cast.admin.get(f"{cast.api}questions/").json()] == [
        False,
        True,
        False,
    ]


@pytest.mark.parametrize("path", ["export.csv", "agreement/", "items/", "review/", "decisions/"])
def test_the_api_never_guesses_the_question(cast, path):
    assert '"pet", "size" and "mood"' in cast.admin.get(cast.api + path).json()["detail"]
    assert cast.admin.get(f"{cast.api}{path}?question=colour").status_code == 400


def test_each_page_keeps_to_its_question(cast):
    cast.upload("votes", WIDE)
    cast.aggregate()
    item = Item.objects.first().pk
    for path in [
        "overview/",
        "items/",
        "annotators/",
        "confusion/",
        "runs/",
        "review/",
        f"items/{item}/",
    ]:
        page = cast.page(f"{path}?question=size")
        assert f"{cast.pages}review/?question=size" in page and ">dog<" not in page, path


def test_a_file_that_names_no_question_is_asked_about(cast):
    text = "item,worker,label\na,w,big\n"
    assert "`question`" in cast.upload("votes", text, state="failed")["error"]
    cast.upload("votes", text, question="size")
    assert answers(cast) == {("a", "w", "size"): "big"}


def test_a_files_questions_are_matched_mapped_added_or_left_out(cast):
    rows = ["Which animal?,DOG", "Bulk,big", "colour,red", "smell,bad"]
    text = "item,worker,question,label\n" + "".join(f"a,w,{row}\n" for row in rows)
    assert "question_keys" in cast.upload("votes", text, state="failed")["error"]
    keys = json.dumps({"bulk": "size", "smell": None})
    job = cast.upload("votes", text, question_keys=keys, add_classes=True)
    assert {key[2]: label for key, label in answers(cast).items()} == {
        "pet": "dog",
        "size": "big",
        "colour": "red",
    }
    cast.undo(job)
    assert Question.objects.count() == 3


def test_a_question_that_people_have_answered_outlives_its_import(cast):
    job = cast.upload(
        "votes", "item,worker,question,label\na,w,pet,cat\na,w,age,old\n", add_classes=True
    )
    Labeller(cast, "ann").post("votes", item="a", answers=BOTH | {"age": "old"})
    assert cast.undo(job)["report"]["stayed"] == {"item": 1, "class": 1, "question": 1}
    assert answers(cast)["a", "ann", "age"] == "old"


def test_the_export_of_votes_moves_every_question_to_a_new_project(cast):
    cast.upload("votes", WIDE)
    before, file = answers(cast), SimpleUploadedFile("all.csv", cast.download("votes.csv"))
    page = cast.site_admin.post("/uploads/", {"file": file}).url
    cast.work()
    cast.site_admin.post(page, {"action": "confirm", "name": "Copy"})
    cast.work()
    cast.api, cast.admin = f"/api/projects/{Project.objects.get(name='Copy').pk}/", cast.site_admin
    assert answers(cast) == before
    assert cast.rows("dataset.csv")[3]["size"] == "big"


def test_a_patch_changes_what_it_names_or_is_refused(db):
    cast = Cast()
    whole = cast.admin.get(cast.api).json()
    assert cast.admin.send(cast.api, "patch", **whole).json() == whole
    changes = {"classes": ["dog", "cat", "fish"], "method": "majority", "question": "Which?"}
    assert cast.admin.send(cast.api, "patch", **changes).json().items() >= changes.items()
    for body in [
        {"classes": ["dog"]},
        {"method": "best"},
        {"colour": 1},
        {"id": 99},
        {"params": {"x": 1}},
    ]:
        assert cast.admin.send(cast.api, "patch", name="Other", **body).status_code == 400
    assert cast.admin.get(cast.api).json()["name"] == "Pets"


def test_a_patch_of_several_questions_says_which(cast):
    assert cast.admin.send(cast.api, "patch", method="majority").status_code == 400
    assert cast.admin.send(cast.api, "patch", questions=THREE[:2]).status_code == 400
    turned = [THREE[2] | {"optional": False}, THREE[1] | {"optional": True}, THREE[0]]
    shown = cast.admin.send(cast.api, "patch", questions=turned).json()["questions"]
    assert [(q["key"], q["optional"]) for q in shown] == [
        ("mood", False),
        ("size", True),
        ("pet", False),
    ]
