"""Questions that come and go while people work."""

import pytest

from annotations.imports import removing
from annotations.votes import batches
from tests.app.cast import VOTES
from tests.app.labellers import Labeller, add_items, configure


def answer(person, item, **answers):
    return person.post("votes", item=item, answers=answers)


def ask(cast, key, **more):
    return cast.admin.send(f"{cast.api}questions/", key=key, classes=["cat", "dog"], **more).json()


def import_sizes(cast):
    cast.upload("votes", VOTES)
    configure(cast, votes_per_item=9)
    long = "item,worker,question,label\na,w1,label,cat\na,w1,size,big\nb,w1,size,small\n"
    return cast.upload("votes", long, add_classes=True)


def test_a_question_that_outlives_its_import_keeps_all_its_classes(cast):
    job = import_sizes(cast)
    answer(Labeller(cast, "ann"), "a", label="cat", size="big")
    cast.undo(job)
    assert cast.admin.get(f"{cast.api}questions/").json()[1]["classes"] == ["big", "small"]


def test_a_rejection_alone_keeps_no_question(cast):
    job = import_sizes(cast)
    cast.upload("votes", "item,worker,size,status\na,w1,big,rejected\n")
    cast.undo(job)
    assert len(cast.admin.get(f"{cast.api}questions/").json()) == 1
    Labeller(cast, "ann").vote("a")


def test_an_answer_during_an_undo_leaves_a_question_that_can_be_answered(cast, monkeypatch):
    job, ann, hide = import_sizes(cast), Labeller(cast, "ann"), batches.hide

    def between(source):
        answer(ann, "a", label="cat", size="big")
        hide(source)
        ann.next()

    monkeypatch.setattr(removing.batches, "hide", between)
    cast.undo(job)
    answer(ann, "b", label="cat", size="small")


def test_a_question_without_results_makes_the_data_set_out_of_date(cast):
    cast.upload("votes", VOTES)
    cast.aggregate()
    ask(cast, "mood")
    for votes, expected in (("item,worker,mood\na,w1,cat\n", "true"), (None, "false")):
        cast.upload("votes", votes) if votes else cast.aggregate()
        assert cast.admin.get(f"{cast.api}dataset.csv")["Tallyard-Out-Of-Date"] == expected
        assert ("out of date" in cast.page("data/")) == bool(votes)


def test_a_vote_can_be_undone_after_a_question_was_added(cast):
    add_items(cast, 1)
    ann = Labeller(cast, "ann")
    ann.vote("i0")
    ask(cast, "mood")
    ann.post("undo", item="i0")
    assert cast.votes() == {}


def test_part_of_the_answers_is_taken_only_for_an_item_that_was_offered(cast):
    mood = ask(cast, "mood")
    add_items(cast, 5)
    part = {mood["id"]: mood["class_ids"][0]}
    Labeller(cast, "ann").post("votes", 400, item="i4", answer_ids=part)


@pytest.mark.parametrize("optional", [True, False])
def test_the_round_tells_only_of_answers_that_are_final(cast, optional):
    mood = ask(cast, "mood", optional=optional)
    add_items(cast, 3)
    cast.upload("gold", "item,label,mood\ni0,cat,dog\n")
    configure(cast, qualifying_items=1)
    ann = Labeller(cast, "ann")
    given = {mood["id"]: None if optional else mood["class_ids"][0]}
    feedback = ann.post("votes", item=ann.key(), answer_ids=given)["feedback"]
    assert (feedback and feedback["answers"]) == (None if optional else {"mood": "dog"})


def test_an_export_with_swapped_answers_is_no_echo(cast):
    ask(cast, "mood")
    add_items(cast, 1)
    answer(Labeller(cast, "ann"), "i0", label="cat", mood="dog")
    own = cast.download("votes.csv").decode("utf-8-sig")
    swapped = own.replace("cat", "_").replace("dog", "cat").replace("_", "dog")
    assert [cast.upload("votes", each)["report"]["counts"]["votes"] for each in (own, swapped)] == [
        0,
        2,
    ]


def turk(*questions):
    answers = "".join(f",Answer.{name}" for name in questions), ",cat" * len(questions)
    return "HITId,WorkerId,AssignmentStatus{}\nH,W,Approved{}\n".format(*answers)


def test_a_file_about_another_question_never_replaces_a_named_ones_votes(cast):
    cast.admin.send(f"{cast.api}questions/{cast.question.pk}/", "patch", key="pet")
    cast.upload("votes", turk("animal"))
    assert "service" in cast.upload("votes", turk("service"), state="failed")["error"]
    cast.upload("votes", turk("animal", "service"), add_classes=True)
    assert [row["question"] for row in cast.rows("votes.csv")] == ["pet", "service"]


def test_a_column_of_answers_beside_the_known_ones_is_offered(cast):
    ask(cast, "mood")
    rows = (f"i{n // 3},w{n % 3},cat,dog,{['big', 'small'][n % 2]}\n" for n in range(30))
    report = cast.upload("votes", "item,worker,label,mood,size\n" + "".join(rows), add_classes=True)
    assert report["report"]["counts"]["votes"] == 90


def test_only_a_change_of_what_is_asked_reloads_labelling_pages(cast):
    ann = Labeller(cast, "ann")
    before = ann.next()["questions_version"]
    cast.undo(cast.upload("votes", VOTES))
    assert ann.next()["questions_version"] == before
    cast.admin.send(cast.api, "patch", question="Which pet?")
    assert ann.next()["questions_version"] != before


def test_an_address_with_an_older_key_leads_to_the_page(cast):
    page = cast.reviewer.get(f"{cast.pages}review/?question=old", follow=True)
    assert page.status_code == 200 and "There is no question" in page.text
