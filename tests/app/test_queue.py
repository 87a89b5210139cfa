import random
import time
from collections import Counter
from concurrent.futures import Future
from functools import partial

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from aggregator.errors import InputError
from annotations.jobs.dispatch import enqueue_chore
from annotations.models import Annotator, Import, Item, Member, Seat
from annotations.models.votes import Vote
from annotations.people.actions import remove_member
from annotations.queue import counts, group_commit, search
from annotations.votes.annotators import link_annotator
from tests.app.labellers import add_gold, add_items, configure, start


def votes_by_item(cast):
    return Counter(item for item, _ in cast.votes())


def test_an_item_stays_until_answered_and_the_upcoming_one_follows(cast):
    (ann,) = start(cast, 9, people=1)
    offer = ann.next()
    assert offer == ann.next()
    assert (offer["state"], offer["item"]["content"]) == ("item", {"text": "About i0"})
    assert ann.vote("i0")["next"]["item"] == offer["upcoming"]


def test_the_last_slot_goes_to_one_person_and_the_other_waits(cast):
    ann, bob = start(cast, 1, votes_per_item=1)
    assert ann.key() == "i0"
    assert bob.next()["state"] == "wait"
    assert ann.vote("i0")["next"]["state"] == bob.next()["state"] == "finished"


def test_nobody_waits_for_an_item_that_is_only_preloaded(cast):
    people = start(cast, 3, people=3, votes_per_item=1)
    assert [person.key() for person in people] == ["i0", "i1", "i2"]


def test_someone_who_labelled_everything_is_finished_while_others_work(cast):
    ann, bob = start(cast, 3, votes_per_item=2)
    bob.next()
    assert ann.work() == ["i0", "i1", "i2"]
    assert ann.next()["state"] == "finished"


def test_a_skip_frees_its_slot_behind_the_others_cursors(cast):
    ann, bob = start(cast, 9, votes_per_item=1)
    held = [ann.key(), ann.next()["upcoming"]["key"]]
    assert len(bob.work()) == 7
    for key in held:
        offer = ann.post("skips", item=key)["next"]
    assert offer["state"] == "finished"
    assert bob.work() == held


def test_skipped_items_come_back_on_request(cast):
    (ann,) = start(cast, 2, people=1)
    ann.post("skips", item=ann.key())
    assert ann.work() == ["i1"]
    assert ann.get("history/progress")["skipped"] == 1
    assert ann.post("skips/revisit")["next"]["item"]["key"] == "i0"


def test_a_hold_expires_and_a_late_vote_is_kept_as_a_surplus(cast):
    ann, bob = start(cast, 1, votes_per_item=1)
    ann.next()
    assert bob.next()["state"] == "wait"
    ann.walk_away()
    assert bob.work() == ["i0"]
    assert ann.next()["state"] == "finished"
    ann.vote("i0", "dog")
    assert cast.votes() == {("i0", "ann"): "dog", ("i0", "bob"): "cat"}


def test_after_a_break_the_same_items_come_back_if_they_are_still_free(cast):
    (ann,) = start(cast, 9, people=1, votes_per_item=1)
    offer = ann.next()
    ann.walk_away()
    assert ann.next() == offer


def test_leaving_shortens_the_hold_unless_the_page_was_only_reloaded(cast):
    (ann,) = start(cast, 1, people=1)
    ann.post("next", sender="new", sequence=1)
    ann.person.send(f"{cast.api}leave/", sender="old")
    assert Seat.objects.get().leased_until > time.time() + 500
    ann.person.send(f"{cast.api}leave/", sender="new")
    assert Seat.objects.get().leased_until < time.time() + 31


def test_removing_a_member_frees_their_holds(cast):
    ann, bob = start(cast, 1, votes_per_item=1)
    ann.next()
    remove_member(member=Member.objects.get(user=ann.person.user))
    assert bob.key() == "i0"


def test_repeating_a_vote_is_harmless_and_another_label_replaces_it(cast):
    (ann,) = start(cast, 5, people=1)
    first = ann.vote(ann.key())
    assert ann.vote("i0") == first
    assert Vote.objects.count() == 1
    assert ann.vote("i0", "DOG") == first
    assert cast.votes() == {("i0", "ann"): "dog"}
    assert Item.objects.get(key="i0").filled == 1


def test_undo_brings_the_item_back_and_keeps_its_slot(cast):
    ann, bob = start(cast, 12, votes_per_item=1)
    ann.vote(ann.key())
    offer = ann.post("undo", item="i0")["next"]
    assert (offer["item"]["key"], offer["upcoming"]["key"], offer["labelled"]) == ("i0", "i1", 0)
    assert cast.votes() == {}
    assert sorted(bob.work()) == sorted(f"i{number}" for number in range(2, 12))


def test_a_late_retry_does_not_bring_back_an_undone_vote(cast):
    (ann,) = start(cast, 3, people=1)
    ann.vote(ann.key(), sender="tab", sequence=1)
    ann.post("undo", item="i0", sender="tab", sequence=2)
    ann.vote("i0", sender="tab", sequence=1)
    assert cast.votes() == {}
    ann.vote("i0", "dog", sender="tab", sequence=3)
    ann.post("undo", item="i0", sender="tab", sequence=2)
    assert cast.votes() == {("i0", "ann"): "dog"}


def test_a_vote_on_an_item_never_offered_needs_a_free_slot(cast):
    ann, bob = start(cast, 3, votes_per_item=1)
    ann.vote("i2")
    ann.next()
    for key in ("i2", "i0"):
        assert "no free slot" in bob.vote(key, status=400)["detail"]
    assert bob.work() == ["i1"]


def test_new_settings_and_items_take_effect_at_once(cast):
    ann, bob = start(cast, 3, votes_per_item=1)
    ann.work()
    assert bob.next()["state"] == "finished"
    configure(cast, votes_per_item=2)
    assert bob.key() == "i0"
    configure(cast, votes_per_item=1)
    assert bob.next()["state"] == "finished"
    assert add_items(cast, 2, "new") == bob.work()


def test_only_included_people_fill_slots(cast):
    (ann,) = start(cast, 2, people=1, votes_per_item=1)
    cast.upload("votes", "item,worker,label,kind\ni0,w,cat,person\ni1,m,cat,classifier\n")
    assert ann.work() == ["i1"]
    Annotator.objects.filter(name="w").update(excluded=True)
    enqueue_chore(cast.project, "recount")
    assert ann.next()["state"] == "wait"
    cast.work()
    assert ann.work() == ["i0"]


def test_an_excluded_annotator_gets_no_items(cast):
    ann, bob = start(cast, 1, votes_per_item=1)
    ann.next()
    assert bob.next()["state"] == "wait"
    Annotator.objects.filter(name="ann").update(excluded=True)
    assert ann.vote("i0")["next"]["state"] == "paused"
    assert bob.key() == "i0"


def test_a_count_that_lags_an_import_cannot_overfill(cast):
    (ann,) = start(cast, 2, people=1, votes_per_item=1)
    cast.upload("votes", "item,worker,label\ni0,w,cat\n")
    Item.objects.update(filled=0)
    assert ann.work() == ["i1"]


def test_items_of_an_import_being_written_are_neither_offered_nor_passed(cast):
    (ann,) = start(cast, 2, people=1)
    Import.objects.update(visible=False)
    assert ann.next()["item"] is None
    assert "no item" in ann.vote("i0", status=400)["detail"]
    assert counts.progress(cast.project).items == 0
    Import.objects.update(visible=True)
    assert ann.work() == ["i0", "i1"]


@pytest.mark.parametrize("votes_per_item", [1, 2])
def test_the_next_item_costs_no_more_after_thousands_of_linked_votes(cast, votes_per_item):
    (ann,) = start(cast, 9010, people=1, votes_per_item=votes_per_item)
    cast.upload("votes", "item,worker,label\n" + "".join(f"i{n},old,cat\n" for n in range(9000)))
    link_annotator(project=cast.project, name="old", user=ann.person.user)
    cast.work()
    with CaptureQueriesContext(connection) as queries:
        assert ann.key() == "i9000"
    assert len(queries) < 24


def test_a_long_search_goes_on_over_several_transactions(cast, monkeypatch):
    (ann,) = start(cast, 500, people=1, votes_per_item=2)
    cast.upload("votes", "item,worker,label\n" + "".join(f"i{n},old,cat\n" for n in range(499)))
    link_annotator(project=cast.project, name="old", user=ann.person.user)
    cast.work()
    Seat.objects.update(item_cursor=0)
    monkeypatch.setattr(search, "WIDEST_SPAN", 4)
    assert ann.work() == ["i499"]


def test_progress_counts_slots_and_leaves_gold_out(cast):
    (ann,) = start(cast, 4, people=1, votes_per_item=2, gold_rate=0)
    add_gold(cast, ["i3"])
    cast.upload("votes", "item,worker,label\ni0,a,cat\ni0,b,cat\ni0,c,cat\n")
    ann.work(1)
    assert counts.progress(cast.project) == counts.Progress(4, 2, 3, 6)


def test_history_is_ones_own_newest_first_with_times(cast):
    ann, bob = start(cast, 25)
    ann.work(22)
    bob.vote(bob.key(), "dog", seconds=2.5)
    ann.vote("i0", "dog")
    page = ann.get("history")
    assert [(v["item"]["key"], v["label"]) for v in page["votes"][:2]] == [
        ("i0", "dog"),
        ("i21", "cat"),
    ]
    rest = ann.get("history", before=page["older"])
    assert ([v["item"]["key"] for v in rest["votes"]], rest["older"]) == (["i2", "i1"], None)
    assert ann.get("history/progress") == {"labelled": 22, "goal": 25, "skipped": 0}
    assert Vote.objects.get(annotator__name="bob").seconds == 2.5
    assert 0 <= Vote.objects.get(item__key="i1").seconds < 60


def test_a_flag_keeps_the_item_and_every_comment(cast):
    (ann,) = start(cast, 9, people=1)
    ann.post("flags", item=ann.key(), comment="blurred")
    assert ann.post("flags", item="i0", comment="cut off")["next"]["item"]["key"] == "i0"
    assert [flag.comment for flag in cast.project.flags.all()] == ["blurred", "cut off"]
    ann.post("flags", status=400, item="i8")


@pytest.mark.parametrize(
    "body",
    [
        {"item": "nowhere"},
        {"item": "i\0"},
        {"item": "\ud800"},
        {"item": ["i0"]},
        {"item": None},
        {"label": "bird"},
        {"label": ""},
        {"label": {"a": 1}},
        {"seconds": "nan"},
        {"seconds": -1},
        {"seconds": 10**400},
        {"sequence": 10**30},
    ],
    ids=lambda body: ascii(body)[:30],
)
def test_a_bad_vote_is_refused(cast, body):
    (ann,) = start(cast, 1, people=1)
    ann.post("votes", status=400, **{"item": "i0", "label": "cat", **body})
    assert not Vote.objects.exists()


def test_keys_and_labels_stay_text(cast):
    (ann,) = start(cast, 1, people=1)
    cast.upload("items", 'item,text\n007,None\n7,NA\n"100%s (a)/b",x\n')
    assert ann.work() == ["i0", "007", "7", "100%s (a)/b"]


@pytest.mark.parametrize("seed", range(6))
def test_every_item_ends_with_exactly_its_votes_whatever_people_do(cast, seed, monkeypatch):
    dice = random.Random(seed)
    monkeypatch.setattr(search, "dice", dice)
    people = start(cast, 40, people=4, votes_per_item=1, gold_rate=0.2)
    gold = [f"i{n}" for n in range(0, 40, 8)] if seed % 2 else []
    if gold:
        add_gold(cast, gold)
    answered = {person: [] for person in people}
    for step in range(130):
        if step == 70:
            configure(cast, votes_per_item=2)
        person, move = dice.choice(people), dice.random()
        item = person.next()["item"]
        if move < 0.15:
            person.walk_away()
        elif move < 0.3 and answered[person]:
            person.post("undo", item=answered[person].pop())
        elif item:
            person.post("skips" if move < 0.45 else "votes", item=item["key"], label="cat")
            answered[person].append(item["key"])
    for person in people:
        person.walk_away()
    for person in people:
        person.work()
    for person in people:
        person.post("skips/revisit")
        person.work()
    counted = votes_by_item(cast)
    assert {counted[f"i{n}"] for n in range(40) if f"i{n}" not in gold} == {2}
    assert {person.next()["state"] for person in people} == {"finished"}


def test_freed_slots_are_found_after_a_restore_gives_ids_out_again(cast):
    ann, bob = start(cast, 1, votes_per_item=1)
    ann.next()
    assert bob.next()["state"] == "wait"
    Seat.objects.update(requeued_cursor=10**9)
    counts.forget_deleted_ids()
    ann.post("skips", item="i0")
    assert bob.key() == "i0"


def test_a_late_vote_cannot_overspend_a_budget(cast):
    ann, bob = start(cast, 5, adaptive=True, budget=1)
    key = ann.key()
    assert bob.next()["state"] == "wait"
    ann.walk_away()
    other = bob.key()
    assert "budget" in ann.vote(key, status=400)["detail"]
    assert bob.vote(other)["next"]["state"] == "finished"


@pytest.mark.parametrize("loses_transaction", [False, True])
def test_requests_that_share_a_commit_get_their_own_outcomes(cast, loses_transaction):
    def add(name):
        Annotator.objects.create(project=cast.project, name=name)
        if name == "bad":
            if loses_transaction:
                connection.savepoint_ids[-1] = None  # as when a full disk ends it
            raise InputError(name)
        return name

    group = [(partial(add, name), Future()) for name in ("first", "bad", "last")]
    group_commit.perform(group)
    answered = [outcome.result() for _, outcome in group if not outcome.exception()]
    stored = sorted(Annotator.objects.values_list("name", flat=True))
    assert answered == stored == ([] if loses_transaction else ["first", "last"])
