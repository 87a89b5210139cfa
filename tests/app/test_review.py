import pytest

from annotations.models import Annotator, Flag, Item
from annotations.models.votes import Decision
from annotations.votes.questions import add_classes
from tests.app.cast import VOTES


@pytest.fixture(autouse=True)
def run(cast):
    cast.upload("votes", VOTES + "tied,w4,cat\ntied,w5,dog\ngolden,w1,cat\ngolden,w2,dog\n")
    cast.upload("gold", "item,label\ngolden,cat\n")
    cast.admin.post(f"{cast.api}runs/{cast.aggregate(method='majority')['id']}/adopt/")


def waiting(cast):
    rows = cast.reviewer.get(f"{cast.api}review/").json()["results"]
    return [(row["item"], row["reason"]) for row in rows]


def exported(cast, key):
    return next((row["label"], row["status"]) for row in cast.rows() if row["item"] == key)


def decide(cast, key, label):
    return cast.reviewer.send(f"{cast.api}decisions/", item=key, label=label)


def flag(cast, key):
    item, by = Item.objects.get(key=key), Annotator.objects.get(name="w1")
    Flag.objects.create(project=cast.project, item=item, annotator=by, comment="Blurred")


def test_flags_come_first_then_ties_then_margins(cast):
    flag(cast, "c")
    assert waiting(cast) == [("c", "flagged"), ("tied", "tie"), ("b", "margin"), ("a", "margin")]
    assert "Blurred" in cast.reviewer.get(f"{cast.pages}review/").text


def test_a_decision_settles_a_flag_until_it_is_raised_again(cast):
    flag(cast, "golden")
    decide(cast, "golden", "dog")
    assert "golden" not in dict(waiting(cast))
    assert exported(cast, "golden") == ("dog", "reviewed")
    flag(cast, "golden")
    assert waiting(cast)[0] == ("golden", "flagged")


def test_a_flagged_item_need_not_be_in_the_run(cast):
    cast.upload("items", "item,text\nnew,words\n")
    flag(cast, "new")
    assert waiting(cast)[0] == ("new", "flagged")
    assert "No run has seen this item" in cast.reviewer.get(f"{cast.pages}review/").text


def test_a_decision_is_final_is_recorded_and_can_be_taken_back(cast):
    made = decide(cast, "b", "cat").json()
    assert (made["item"], made["label"], made["reviewer"]) == ("b", "cat", "reviewer")
    assert cast.reviewer.get(f"{cast.api}decisions/").json()["results"] == [made]
    cast.aggregate()
    assert exported(cast, "b") == ("cat", "reviewed")
    assert cast.reviewer.delete(f"{cast.api}decisions/{made['id']}/").status_code == 204
    assert exported(cast, "b") == ("", "unlabelled")  # the run was given its label
    cast.work()
    assert exported(cast, "b") == ("dog", "ok")


def test_decisions_steer_later_runs_but_are_not_scored_as_gold(cast):
    rows = [f"x{n},{who}" for n in range(12) for who in ("left,cat", "right,dog")]
    rows += [f"y{n},{who}" for n in range(12) for who in ("left,dog", "right,cat")]
    cast.upload("votes", "\n".join(["item,worker,label", *rows]))
    for n in range(10):
        decide(cast, f"x{n}", "dog")
        decide(cast, f"y{n}", "cat")
    cast.admin.post(f"{cast.api}runs/{cast.aggregate(method='rcm')['id']}/adopt/")
    assert (exported(cast, "x11"), exported(cast, "y11")) == (("dog", "ok"), ("cat", "ok"))
    assert cast.admin.get(f"{cast.api}agreement/").json()["gold"]["items"] == 1


@pytest.mark.parametrize(("key", "label"), [("b", "bird"), ("z", "cat"), ("b\0", "cat"), ("b", [])])
def test_a_bad_decision_is_refused(cast, key, label):
    assert decide(cast, key, label).status_code == 400
    assert not Decision.objects.exists()


def test_a_reviewer_does_not_overrule_another_unawares(cast):
    address = f"{cast.pages}items/{Item.objects.get(key='tied').pk}/decision/"
    decide(cast, "tied", "dog")
    page = cast.admin.post(address, {"label": "cat", "skip": 0, "seen": ""}, follow=True)
    assert "reviewer has since decided" in page.text
    assert exported(cast, "tied") == ("dog", "reviewed")
    seen = page.context["about"]["latest"].pk
    page = cast.admin.post(address, {"label": "cat", "skip": 0, "seen": seen}, follow=True)
    assert exported(cast, "tied") == ("cat", "reviewed")
    assert page.context["about"]["item"] == "b"


def test_skipping_past_the_end_offers_the_start(cast):
    assert "You skipped 4 items" in cast.reviewer.get(f"{cast.pages}review/?skip=99").text


def test_with_many_classes_the_voted_ones_get_the_keys(cast):
    add_classes(question=cast.question, names=[f"class {number}" for number in range(12)])
    page = cast.reviewer.get(f"{cast.pages}review/")
    assert [choice[1:] for choice in page.context["choices"]] == [("cat", "1"), ("dog", "2")]
    assert len(page.context["all_classes"]) == 14
