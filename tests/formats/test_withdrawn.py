import pytest

from tests.formats.files import as_json, reading, refused, text

LONG = "item,worker,label,status\n"


def argilla(**response):
    responses = {"pet": [{"user_id": "w", **response}, {"user_id": "v", "value": "dog"}]}
    return as_json([{"id": "a", "fields": {"text": "Purr"}, "responses": responses}])


@pytest.mark.parametrize(
    "source",
    [
        text("HITId,WorkerId,AssignmentStatus,Answer.pet\na,w,Rejected,cat"),
        text("INPUT:id,OUTPUT:pet,ASSIGNMENT:worker_id,ASSIGNMENT:status\na,cat,w,REJECTED"),
        text("_unit_id,_worker_id,_tainted,pet\na,w,true,cat"),
        text("item,worker,pet,status\na,w,cat,rejected"),
        argilla(value="cat", status="discarded"),
    ],
)
@pytest.mark.parametrize("questions", [[], ["pet"], ["pet", "mood"]])
def test_rejected_votes_are_withdrawn_even_if_no_vote_is_left(source, questions):
    found = reading(source, questions=questions)
    assert found.withdrawn.rows() == [("a", "w", "pet", "cat")]
    assert "w" not in found.votes["worker"]


def test_without_a_project_a_file_of_rejected_votes_holds_none():
    refused(text(LONG + "a,w,cat,rejected"), "holds no votes .dropped: 1 rejected")


@pytest.mark.parametrize("response", [{"status": "discarded"}, {"status": "draft", "value": "x"}])
def test_what_never_counted_is_not_withdrawn(response):
    assert reading(argilla(**response), questions=[]).withdrawn.is_empty()


def test_a_vote_that_counts_wins_over_a_rejected_one_on_the_same_question():
    rows = "a,w,p,x,rejected\na,w,q,y,rejected\na,w,q,y,rejected\na,w,p,z,approved"
    found = reading(text("item,worker,question,label,status\n" + rows), questions=[])
    assert found.withdrawn.rows() == [("a", "w", "q", "y")]


def test_withdrawn_votes_are_spelled_and_prefixed_like_the_others():
    rows = "a,v,cat,\na,w,CAT,rejected\nb,w,CAT,rejected\nc,w,dog,rejected\nd,w,-1,rejected"
    found = reading(text(LONG + rows), questions=[], classes=["Dog"], prefix=True, missing="-1")
    assert found.votes["label"].to_list() == ["cat"]
    labels = {"a": "cat", "b": "cat", "c": "Dog"}
    assert found.withdrawn.rows() == [(f"votes:{k}", "votes:w", None, v) for k, v in labels.items()]
