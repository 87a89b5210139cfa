from collections import Counter

import pytest

from annotations.models import Annotator, Item, OpenItem, Seat
from annotations.queue.adaptive import refresh, serving
from annotations.votes.questions import add_classes
from tests.adaptive.team import truth, wrong


def test_a_vote_retires_its_item_at_once_and_an_undo_brings_it_back(team, cast):
    team.set(target_confidence=0.6)
    team.add_items([1])
    team.label(cast.annotator)
    assert team.open_keys() == {1}  # sure enough, but on one unknown voice
    team.label(cast.reviewer)
    assert team.open_keys() == set()
    assert team.vote(cast.admin, 1).status_code == 400
    cast.reviewer.send(f"{cast.api}undo/", item="1")
    assert team.open_keys() == {1}


def test_a_changed_answer_brings_its_item_back(team, cast):
    team.set(target_confidence=0.6)
    team.add_items([1])
    team.label(cast.annotator), team.label(cast.reviewer)
    team.vote(cast.reviewer, 1, wrong(1))
    assert team.open_keys() == {1}
    assert team.spending()["spent"] == 2


def test_a_vote_for_a_new_class_keeps_its_item_open(team, cast):
    team.set(target_confidence=0.6)
    team.add_items([1])
    add_classes(question=cast.question, names=["bird"])
    team.vote(cast.admin, 1, "bird")
    team.label(cast.annotator), team.label(cast.reviewer)
    assert team.open_keys() == {1}


def test_items_come_back_when_their_annotator_turns_out_to_be_unreliable(team, cast):
    team.add_votes("ann", range(70))
    team.add_votes("bob", range(30))
    team.settle()
    assert team.open_keys() == set()
    assert team.next(cast.annotator)["state"] == "finished"

    team.add_votes("ann", range(100, 160), wrong)
    for worker in ("bob", "cy"):
        team.add_votes(worker, range(100, 160))
    team.settle()
    assert team.open_keys() >= set(range(30, 70))


def test_excluding_an_annotator_brings_their_items_back(team, cast):
    for worker in ("ann", "bob"):
        team.add_votes(worker, range(30))
    team.settle()
    assert team.open_keys() == set()
    bob = Annotator.objects.get(name="bob")
    cast.admin.post(f"{cast.pages}annotators/{bob.pk}/exclude/")
    cast.work()
    assert team.open_keys() == set(range(30))


def test_people_check_the_models_and_then_see_only_what_they_doubt(team, cast):
    doubted = set(range(0, 200, 10))
    team.add_votes("first", range(200), classifier="first")
    second = lambda key: wrong(key) if key in doubted else truth(key)  # noqa: E731
    team.add_votes("second", range(200), second, classifier="second")
    assert len(team.open_keys()) == 200

    seen = team.label(cast.annotator, most=50)
    assert doubted <= set(seen)
    team.settle()
    assert team.open_keys() <= doubted
    assert team.spending()["saved"] > 800


def test_each_annotator_gets_the_item_where_their_answer_tells_most(team, cast):
    """From someone who guesses "cat", a "dog" is telling: it can overturn a lean to cat."""
    team.set(target_confidence=1, max_votes=3)
    team.add_items(range(80))
    for person, habit in ((cast.annotator, "cat"), (cast.reviewer, "dog")):
        for key in range(80):
            team.vote(person, key, truth(key) if key % 4 < 2 else habit)
    team.add_votes("ann", range(80))
    team.add_votes("ann", [100, 101])
    assert team.open_keys() == {100, 101}
    project, first = cast.project, []
    for annotator in Annotator.objects.filter(user__isnull=False).order_by("id"):
        best, _ = serving.candidates(project, annotator.pk, Counter(), spare=0)
        first.append(truth(Item.objects.get(pk=best).key))
    assert first == ["cat", "dog"]


def test_a_new_project_overlaps_before_every_item_has_a_vote(team, cast):
    team.add_items(range(200))
    first, second = team.label(cast.annotator, most=40), team.label(cast.reviewer, most=40)
    assert 3 <= len(set(first) & set(second)) <= 10
    assert first != sorted(first)


def test_a_held_item_goes_to_another_only_for_its_fewest_votes(team, cast):
    team.add_items([1])
    assert team.next(cast.annotator)["state"] == "item"
    assert team.next(cast.reviewer)["state"] == "wait"
    team.set(min_votes=2)
    assert team.next(cast.reviewer)["state"] == "item"
    assert team.next(cast.admin)["state"] == "wait"


def test_gold_and_reviewed_items_take_no_votes(team, cast):
    team.add_items([1, 2, 3])
    cast.upload("gold", "item,label\n1,dog\n")
    cast.reviewer.send(f"{cast.api}decisions/", item="2", label="cat")
    assert team.vote(cast.annotator, 2).status_code == 400
    assert team.label(cast.annotator) == [3]


def test_annotators_wait_for_the_run_that_could_bring_items_back(team, cast):
    team.set(target_confidence=0.6)
    team.add_items([1])
    team.label(cast.annotator), team.label(cast.reviewer)
    assert team.next(cast.admin)["state"] == "wait"
    assert team.next(cast.annotator)["state"] == "finished"
    team.settle()
    assert team.next(cast.admin)["state"] == "finished"


@pytest.mark.parametrize("quick_rows", [0, 100])
def test_settings_take_effect(team, cast, monkeypatch, quick_rows):
    monkeypatch.setattr(refresh, "QUICK_ROWS", quick_rows)
    team.set(adaptive=False)
    for worker in ("ann", "bob"):
        team.add_votes(worker, range(30))
    team.set(adaptive=True, target_confidence=1)
    assert team.next(cast.annotator)["state"] == ("item" if quick_rows else "wait")
    assert team.spending()["open"] == 30
    cast.work()
    assert len(team.open_keys()) == 30
    team.set(max_votes=2)
    cast.work()
    assert team.open_keys() == set()


def test_a_refresh_leaves_alone_an_item_that_was_voted_on_meanwhile(team, cast, monkeypatch):
    team.set(target_confidence=0.6)
    team.add_items([1])
    team.label(cast.annotator)
    judge = refresh.judge
    monkeypatch.setattr(refresh, "judge", lambda *a: (team.label(cast.reviewer), judge(*a))[1])
    refresh.refresh(cast.project)
    assert team.open_keys() == set()


def test_an_older_refresh_gives_way_to_a_newer_one(team, cast, monkeypatch):
    team.add_items([1])
    judge = refresh.judge

    def overtaken(*arguments):
        monkeypatch.undo()
        team.add_items([2])
        return judge(*arguments)

    monkeypatch.setattr(refresh, "judge", overtaken)
    refresh.refresh(cast.project)
    assert team.open_keys() == {1, 2}


def test_small_blocks_lose_no_item(team, cast, monkeypatch):
    monkeypatch.setattr(refresh, "BLOCK_CELLS", 14)
    monkeypatch.setattr(refresh, "CHUNK", 5)
    team.add_items(range(60))
    for worker in ("ann", "bob"):
        team.add_votes(worker, range(0, 60, 2), lambda key: truth(key // 2))
    assert sorted(team.label(cast.annotator)) == list(range(1, 60, 2))


def test_holds_count_against_the_budget(team, cast):
    team.add_items(range(50))
    team.set(budget=3)
    offers = [team.next(person) for person in (cast.annotator, cast.reviewer, cast.admin)]
    assert sum(bool(offer[part]) for offer in offers for part in ("item", "upcoming")) == 3
    assert offers[2]["state"] == "wait"
    assert len(team.label(cast.annotator) + team.label(cast.reviewer)) == 3
    assert team.next(cast.admin)["state"] == "finished"
    assert team.vote(cast.admin, 7).status_code == 400
    team.set(budget=4)
    assert len(team.label(cast.admin)) == 1


def test_a_late_vote_cannot_overspend(team, cast):
    team.add_items(range(5))
    team.set(budget=1)
    key = team.next(cast.annotator)["item"]["key"]
    Seat.objects.update(leased_until=1)
    assert len(team.label(cast.reviewer)) == 1
    assert team.vote(cast.annotator, key).status_code == 400
    assert len(cast.votes()) == 1


def test_gold_checks_are_paid_from_the_budget(team, cast):
    team.add_items(range(40))
    cast.upload("gold", "item,label\n" + "".join(f"{key},{truth(key)}\n" for key in range(20)))
    team.set(budget=6, gold_rate=1)
    keys = team.label(cast.annotator)
    assert len(keys) == team.spending()["spent"] == 6
    assert max(keys) < 20


def test_spending_adds_up_in_the_api_and_on_the_dashboard(team, cast):
    team.add_items(range(4))
    team.set(target_confidence=0.6, budget=7)
    assert team.spending()["needed"] >= 8
    team.label(cast.annotator), team.label(cast.reviewer)
    team.settle()
    expected = {"spent": 7, "saved": 9, "left": 0, "retired": 3, "open": 1, "at_most_votes": 0}
    spending = team.spending()
    assert 1 <= spending.pop("needed") <= 2
    assert spending == expected | {"budget": 7}
    page = cast.admin.get(cast.pages, follow=True).content.decode()
    assert "0 left of 7" in page
    assert "The budget is spent." in page
    team.set(adaptive=False)
    assert cast.admin.get(f"{cast.api}spending/").status_code == 400


def test_undoing_an_import_and_deleting_the_project_leave_no_open_item(team, cast):
    team.add_items([1, 2])
    job = team.add_votes("ann", [3, 4])
    assert cast.admin.post(f"{cast.api}imports/{job['id']}/undo/").status_code < 300
    cast.work()
    assert OpenItem.objects.count() == team.spending()["open"] == 2
    cast.admin.delete(cast.api)
    cast.work()
    assert not OpenItem.objects.exists()
