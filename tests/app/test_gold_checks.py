import random
from itertools import pairwise

import pytest

from annotations.models import Annotator
from annotations.models.votes import Vote
from annotations.queue import search
from tests.app.labellers import add_gold, configure, start

GOLD = [f"i{number}" for number in range(0, 120, 3)]


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    monkeypatch.setattr(search, "dice", random.Random(1))


def start_with_gold(cast, **settings):
    people = start(cast, 120, **settings)
    add_gold(cast, GOLD)
    return people


def test_gold_comes_at_its_rate_and_leftovers_do_not_keep_a_project_open(cast):
    ann, bob = start_with_gold(cast, votes_per_item=1, gold_rate=0.2)
    keys = ann.work()
    checks = [key for key in keys if key in GOLD]
    assert len(keys) - len(checks) == 80
    assert 10 <= len(checks) == len(set(checks)) <= 32
    assert ann.next()["state"] == bob.next()["state"] == "finished"


def test_nothing_in_a_reply_tells_gold_apart(cast):
    ann, _ = start_with_gold(cast, gold_rate=0.3)
    shapes, numbers = {True: set(), False: set()}, []
    for count in range(1, 51):
        key = ann.key()
        reply = ann.vote(key, "dog")
        offer = reply["next"]
        assert (offer["labelled"], reply["feedback"], offer["round"]) == (count, None, None)
        shapes[offer["item"]["key"] in GOLD].add((*offer, *offer["item"], bool(offer["upcoming"])))
        numbers += [int(key[1:])] if key not in GOLD else []
    assert shapes[True] == shapes[False]
    rises = sum(a < b for a, b in pairwise(numbers))
    assert 0.3 < rises / len(numbers) < 0.7  # in order, a gold key would break the run
    assert {vote["final"] for vote in ann.get("history")["votes"]} == {False}


def test_the_goal_does_not_move_with_single_votes(cast):
    ann, _ = start_with_gold(cast, gold_rate=0.5)
    goals = set()
    for _ in range(12):
        ann.work(1)
        goals.add(ann.get("history/progress")["goal"])
    assert len(goals) == 1


def test_others_follow_a_shuffled_order_so_that_items_get_finished(cast):
    ann, bob = start_with_gold(cast, votes_per_item=2, gold_rate=0.01)
    assert set(ann.work(10)) - set(GOLD) <= set(bob.work(12))


def test_at_a_rate_of_zero_no_vote_is_spent_on_gold(cast):
    ann, _ = start_with_gold(cast, gold_rate=0)
    assert ann.work() == [f"i{number}" for number in range(120) if number % 3]


def test_a_project_of_gold_alone_is_a_test_that_everyone_takes(cast):
    people = start(cast, 4, votes_per_item=1)
    add_gold(cast, ["i0", "i1", "i2", "i3"])
    assert [sorted(person.work()) for person in people] == [["i0", "i1", "i2", "i3"]] * 2


def test_votes_on_items_never_offered_cannot_find_gold(cast):
    ann, bob = start(cast, 3, votes_per_item=1, gold_rate=0)
    add_gold(cast, ["i0"])
    ann.work()
    refusals = {bob.vote(key, status=400)["detail"].replace(key, "") for key in ("i0", "i1")}
    assert len(refusals) == 1


def test_the_round_gives_feedback_and_its_answers_are_final(cast):
    ann, _ = start_with_gold(cast, qualifying_items=3, gold_rate=0)
    offer = ann.next()
    key = offer["item"]["key"]
    assert (offer["round"], offer["upcoming"]) == ({"done": 0, "of": 3}, None)
    ann.post("skips", status=400, item=key)
    ann.vote("i1", status=400)
    feedback = ann.vote(key, "dog")["feedback"]
    assert (feedback["correct"], feedback["label"]) == (False, "cat")
    assert ann.vote(key, "cat")["feedback"] == feedback
    ann.post("undo", status=400, item=key)
    assert cast.votes() == {(key, "ann"): "dog"}
    assert set(ann.work(2)) < set(GOLD)
    assert (ann.key(), ann.next()["round"]) == ("i1", None)


def test_the_round_is_for_newcomers_and_ends_when_gold_runs_out(cast):
    ann, bob = start(cast, 9, gold_rate=0)
    add_gold(cast, ["i8"])
    ann.work(1)
    configure(cast, qualifying_items=5)
    assert ann.next()["round"] is None
    assert bob.next()["round"] == {"done": 0, "of": 1}
    assert bob.work(2) == ["i8", "i0"]


def test_failing_the_round_pauses_until_the_bar_is_lowered(cast):
    ann, _ = start_with_gold(cast, qualifying_items=2, min_gold_score=0.6)
    ann.vote(ann.key(), "cat")
    assert ann.vote(ann.key(), "dog")["next"]["state"] == "paused"
    configure(cast, min_gold_score=0.5)
    assert ann.next()["state"] == "item"


def test_a_low_score_pauses_and_an_admin_resumes(cast):
    ann, bob = start_with_gold(cast, gold_rate=0.5, min_gold_score=0.7)
    keys = ann.work(answer=lambda key: "dog")
    assert ann.next()["state"] == "paused"
    assert len(keys) % 5 == 0 and len(keys) <= 25
    ann.vote(keys[0], "cat", status=400)
    ann.post("undo", status=400, item=keys[0])
    assert len(bob.work(40)) == 40
    checks = Vote.objects.filter(annotator__name="ann", gold_check="hidden").count()
    assert f"0 of {checks}" in cast.admin.get(f"{cast.pages}people/").text
    cast.admin.post(f"{cast.pages}people/resume/{Annotator.objects.get(name='ann').pk}/")
    assert len(ann.work(20)) == 20
