"""A budget holds in every project, and a tight one is spread over the items."""

from collections import Counter
from itertools import cycle, islice

import pytest

from tests.app.labellers import add_gold, start


def take_turns(people, turns):
    for person in islice(cycle(people), turns):
        if item := person.next()["item"]:
            person.vote(item["key"], ["cat", "dog"][people.index(person) % 2])


@pytest.mark.parametrize("adaptive", [False, True])
@pytest.mark.parametrize("budget", [5, 20, 22])
def test_no_item_gets_a_second_vote_that_costs_another_its_first(cast, adaptive, budget):
    people = start(cast, 20, people=3, adaptive=adaptive, budget=budget, gold_rate=0)
    take_turns(people, 40)
    counts = Counter(item for item, _ in cast.votes())
    assert (counts.total(), len(counts)) == (budget, min(budget, 20))
    assert people[0].next()["reason"] == "budget"


def test_a_score_pauses_where_there_are_few_gold_items(cast):
    (ann,) = start(cast, 60, people=1, gold_rate=0.3, min_gold_score=0.8)
    add_gold(cast, ["i0", "i1"])
    assert len(ann.work(answer=lambda key: "dog")) < 30
    assert (ann.next()["state"], ann.next()["reason"]) == ("paused", "gold_score")


def test_an_adaptive_project_that_its_people_cannot_finish_says_so(cast):
    ann, bob = start(cast, 6, adaptive=True, target_confidence=0.99, gold_rate=0)
    assert "needs more people" not in cast.page("overview/")
    ann.work()
    bob.work(answer=lambda key: "dog")
    cast.work()
    assert "needs more people" in cast.page("overview/")
