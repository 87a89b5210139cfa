"""Nothing comes back by accident, and nothing that stays loses a part."""

import json

import pytest

from annotations.models import Annotator, Item, LabelClass, MediaFile
from annotations.runs import task
from annotations.votes.questions import add_classes, edit_class
from tests.app.cast import VOTES
from tests.app.labellers import add_gold, start
from tests.app.test_imports import contents, zipped

TURK = """\
HITId,AssignmentId,WorkerId,AssignmentStatus,Answer.pet
H1,A1,W1,Submitted,cat
H1,A2,W2,{},dog
H2,A3,W2,Submitted,dog
"""
IMAGES = zipped({"a.png": b"first", "b.png": b"second", "c.png": b"first"})


def test_a_deleted_class_does_not_bring_back_what_it_replaced(cast):
    add_classes(question=cast.question, names=["fish"])
    (ann,) = start(cast, 2, people=1, gold_rate=0)
    ann.vote("i0", "cat"), ann.vote("i0", "fish")
    add_gold(cast, ["i1"], "dog"), add_gold(cast, ["i1"], "fish")
    for label in ("dog", "fish"):
        cast.reviewer.send(f"{cast.api}decisions/", item="i0", label=label)
    cast.delete_class("fish")
    assert (cast.votes(), cast.labels()) == ({}, {"i0": "", "i1": ""})
    assert sorted(ann.work()) == ["i0", "i1"]


def test_what_stays_after_an_undo_keeps_its_media_and_is_named(cast):
    job = cast.upload("items", IMAGES, "pets.zip")
    cast.annotator.send(f"{cast.api}votes/", item="a.png", label="cat")
    cast.annotator.send(f"{cast.api}votes/", item="b.png", label="cat")
    cast.annotator.send(f"{cast.api}undo/", item="b.png")
    assert cast.undo(job)["report"]["stayed"] == {"item": 1, "media file": 1}
    assert list(contents()) == [file.name for file in MediaFile.objects.all()] == ["a.png"]
    assert cast.reviewer.get(f"{cast.api}media/?name=a.png").getvalue() == b"first"
    page = cast.page(f"data/{job['id']}/")
    assert "1 item" in page and "1 media file" in page


def test_media_go_with_the_last_import_that_needs_them(cast, settings):
    images = cast.upload("items", IMAGES, "pets.zip")
    votes = cast.upload("votes", "item,worker,label\nb.png,w,cat\n")
    cast.undo(images)
    path = settings.MEDIA_ROOT / MediaFile.objects.get().path
    assert path.exists()
    cast.undo(votes)
    assert not (path.exists() or Item.objects.exists())


@pytest.mark.parametrize(
    ("kind", "second"),
    [
        ("items", "item,text\na,Purrs\n"),  # the very same file
        ("items", "id,text,more\na,Purrs,\n"),
        ("items", "item,body\na,Purrs\n"),
        ("votes", "item,worker,label,text\na,w9,cat,Purrs\n"),
    ],
)
def test_texts_stay_while_any_import_brings_them(cast, kind, second):
    cast.upload("votes", VOTES)
    b, c = cast.upload("items", "item,text\na,Purrs\n"), cast.upload(kind, second)
    cast.undo(b)
    assert contents()["a"] == {"text": "Purrs"}
    cast.undo(c)
    assert (contents()["a"], cast.project.fields) == ({}, [])


def test_work_that_is_rejected_later_is_withdrawn_until_that_import_is_undone(cast):
    cast.upload("votes", TURK.format("Submitted"))
    cast.aggregate()
    before, job = cast.votes(), cast.upload("votes", TURK.format("Rejected"))
    assert job["report"]["counts"]["withdrawn"] == 1
    assert cast.votes() == {("H1", "W1"): "cat", ("H2", "W2"): "dog"}
    assert (cast.question.current_run.vote_count, Item.objects.get(key="H1").filled) == (2, 1)
    cast.undo(job)
    assert cast.votes() == before


def test_a_rejection_leaves_the_same_persons_other_answer(cast):
    cast.upload("votes", TURK.format("Approved").replace("Approved,dog", "Approved,cat"))
    cast.upload("votes", TURK.format("Rejected"))
    assert cast.votes()["H1", "W2"] == "cat"


class Desk:
    """Item b of VOTES on the review page."""

    def __init__(self, cast):
        cast.upload("votes", VOTES)
        cast.aggregate()
        self.cast, self.item = cast, Item.objects.get(key="b").pk

    def decide(self, who, label):
        who.send(f"{self.cast.api}decisions/", item="b", label=label)
        return who.get(f"{self.cast.pages}review/").context["last"].pk

    def press_u(self, who, shown):
        address = f"{self.cast.pages}items/{self.item}/decision/"
        return who.post(address, {"undo": shown, "skip": 0}, follow=True).text

    def about(self):
        return self.cast.admin.get(f"{self.cast.api}items/{self.item}/").json()


def test_an_undo_never_removes_another_reviewers_decision(cast):
    desk = Desk(cast)
    first = desk.decide(cast.reviewer, "cat")
    desk.decide(cast.admin, "dog")
    assert "admin has since decided on “dog”" in desk.press_u(cast.reviewer, first)
    assert desk.about()["decision"]["reviewer"] == "admin"


def test_undoing_an_overruling_brings_back_the_earlier_decision(cast):
    desk = Desk(cast)
    desk.decide(cast.reviewer, "cat")
    mistake = desk.decide(cast.admin, "dog")
    assert "“cat” stands again" in desk.press_u(cast.admin, mistake)
    assert "nothing of yours to undo" in desk.press_u(cast.admin, mistake)
    history = [(row["reviewer"], row["label"], row["undone"]) for row in desk.about()["decisions"]]
    assert history == [("admin", "dog", True), ("reviewer", "cat", False)]
    assert cast.labels()["b"] == "cat"


@pytest.mark.parametrize("known_as", ["decision", "gold"])
def test_a_known_label_that_goes_leaves_no_false_result(cast, known_as):
    cast.upload("votes", VOTES + "lone,spammer,cat\n")
    if known_as == "gold":
        job = add_gold(cast, ["lone"], "dog")
        cast.aggregate()
        cast.admin.post(f"{cast.api}imports/{job['id']}/undo/")
        cast.work(most=1)
    else:
        made = cast.reviewer.send(f"{cast.api}decisions/", item="lone", label="dog").json()
        cast.aggregate()
        cast.reviewer.delete(f"{cast.api}decisions/{made['id']}/")
    row = cast.rows("probabilities.csv")[-1]
    assert [row[name] for name in ("label", "status", "confidence", "p_cat")] == [
        "",
        "unlabelled",
        "",
        "",
    ]
    cast.work()
    row = cast.rows()[-1]
    assert (row["label"], row["status"]) == ("cat", "ok") and float(row["confidence"]) < 1


def test_a_decided_item_takes_no_more_votes_until_that_is_taken_back(cast):
    ann, bob = start(cast, 3)
    ann.next()
    made = cast.reviewer.send(f"{cast.api}decisions/", item="i0", label="dog").json()
    assert ann.work() == bob.work() == ["i1", "i2"]
    assert "3 items" in cast.page("overview/")
    cast.reviewer.delete(f"{cast.api}decisions/{made['id']}/")
    assert bob.work() == ["i0"]


def test_votes_and_decisions_by_id_outlast_renames(cast):
    (ann,) = start(cast, 1, people=1)
    cat, dog = LabelClass.objects.all()
    edit_class(label_class=dog, name="bird"), edit_class(label_class=cat, name="dog")
    ann.post("votes", item="i0", answer_ids={cast.question.pk: dog.pk})
    cast.reviewer.post(f"{cast.pages}items/{Item.objects.get().pk}/decision/", {"class_id": dog.pk})
    assert (cast.votes(), cast.labels()) == ({("i0", "ann"): "bird"}, {"i0": "bird"})


def test_every_page_and_download_of_results_knows_when_they_are_out_of_date(cast):
    cast.upload("votes", "item,worker,label\na,w1,cat\na,w2,dog\n")
    run, item = cast.aggregate()["id"], Item.objects.get().pk
    for_reviewers = ["review/", "review/decisions/", f"items/{item}/"]
    pages = ["overview/", "items/", "annotators/", "confusion/", "runs/", f"runs/{run}/", "data/"]
    pages += [f"annotators/{Annotator.objects.first().pk}/"]
    replies = ["export.csv", "dataset.xlsx", "annotators.csv", "agreement/", "items/", "review/"]

    def notices():
        seen = [cast.page(path) for path in pages]
        seen += [cast.page(path, cast.reviewer) for path in for_reviewers]
        headers = (cast.admin.get(cast.api + path)["Tallyard-Out-Of-Date"] for path in replies)
        return {"out of date" in text for text in seen} | set(map(json.loads, headers))

    assert notices() == {False}
    cast.upload("votes", "item,worker,label\n" + "".join(f"a,x{n},dog\n" for n in range(6)))
    assert notices() == {True}
    page = cast.page("review/", cast.reviewer)
    assert "No class has the most votes" not in page and 'Enter"' not in page
    assert "votes have changed since the run" in page
    cast.admin.post(f"{cast.pages}runs/", {"then": "/"})
    cast.work()
    assert "out of date" not in cast.page("overview/") and 'Enter"' in cast.page("review/")


def test_a_reviewers_own_decisions_are_no_news_to_them(cast):
    Desk(cast).decide(cast.reviewer, "cat")
    assert "out of date" not in cast.page("review/", cast.reviewer)
    assert "has not learnt from them" in cast.page("overview/")


@pytest.mark.parametrize("ordered", [True, False])
def test_a_new_order_of_classes_outdates_the_results_only_of_a_scale(cast, ordered):
    cast.admin.send(cast.api, "patch", ordered=ordered)
    cast.upload("votes", VOTES)
    cast.aggregate()
    edit_class(label_class=LabelClass.objects.get(name="dog"), place=1, description="Barks")
    assert ("out of date" in cast.page("overview/")) == ordered


@pytest.mark.parametrize("correction", ["exclusion", "undo"])
def test_a_run_from_before_a_correction_is_adopted_by_running_it_again(cast, correction):
    cast.upload("votes", VOTES)
    extra = cast.upload("votes", "item,worker,label\nx,w9,cat\ny,w9,cat\n")
    cast.aggregate()
    old = cast.aggregate(method="majority")["id"]
    cast.exclude("w9") if correction == "exclusion" else cast.undo(extra)
    fresh = cast.admin.post(f"{cast.api}runs/{old}/adopt/").json()
    assert fresh["id"] != old != cast.question.current_run_id
    cast.work()
    run = cast.question.current_run
    assert (run.pk, run.method, run.vote_count) == (fresh["id"], "majority", 8)
    assert cast.admin.get(f"{cast.api}items/").json()["count"] == Item.objects.count()


def test_items_that_an_undo_removed_are_not_listed_while_the_next_run_waits(cast):
    cast.upload("votes", VOTES)
    extra = cast.upload("votes", "item,worker,label\nx,w9,cat\n")
    cast.aggregate()
    cast.admin.post(f"{cast.api}imports/{extra['id']}/undo/")
    cast.work(most=1)
    assert cast.admin.get(f"{cast.api}summary/").json()["items"] == 3
    assert len(cast.rows("annotators.csv")) == 3


def test_including_the_only_annotator_again_brings_the_labels_back(cast):
    cast.upload("votes", "item,worker,label\na,w,cat\n")
    cast.aggregate()
    for excluded, label in ((True, ""), (False, "cat")):
        assert cast.exclude("w", excluded)["run"]
        cast.work()
        assert cast.labels() == {"a": label}
        assert "failed" not in cast.page("overview/")


def test_an_undo_leaves_the_text_that_the_other_import_has(cast):
    cast.upload("votes", VOTES)
    wrong = cast.upload("items", "item,text\na,Wrong\n")
    cast.upload("items", "item,text\na,Right\n", same_items=True)
    cast.undo(wrong)
    assert contents()["a"] == {"text": "Right"}


def test_deciding_the_same_again_settles_a_later_flag(cast):
    (ann,) = start(cast, 1, people=1)
    ann.vote("i0")
    for _ in range(2):
        ann.post("flags", item="i0")
        cast.reviewer.send(f"{cast.api}decisions/", item="i0", label="dog")
        assert cast.reviewer.get(f"{cast.api}review/").json()["count"] == 0


def test_a_decision_that_goes_while_a_run_reads_it_brings_another_run(cast, monkeypatch):
    cast.upload("votes", VOTES)
    decided = cast.reviewer.send(f"{cast.api}decisions/", item="a", label="dog").json()
    compute = task.compute

    def interrupted(*arguments):
        cast.reviewer.delete(f"{cast.api}decisions/{decided['id']}/")
        compute(*arguments)

    monkeypatch.setattr(task, "compute", interrupted)
    cast.aggregate()
    assert cast.labels()["a"] == "cat"


def test_review_offers_no_undo_of_what_was_taken_back(cast):
    cast.upload("votes", VOTES)
    decided = cast.reviewer.send(f"{cast.api}decisions/", item="a", label="dog").json()
    assert "You labelled" in cast.page("review/", cast.reviewer)
    cast.reviewer.delete(f"{cast.api}decisions/{decided['id']}/")
    assert "You labelled" not in cast.page("review/", cast.reviewer)
