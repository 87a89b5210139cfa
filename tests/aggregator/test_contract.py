"""What every method in the table promises."""

import random
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aggregator import METHODS, InputError, Votes, aggregate
from tests.aggregator.crowds import by_item, clusterings, crowd, share_right

pytestmark = [
    pytest.mark.parametrize("method", METHODS),
    pytest.mark.filterwarnings("error::RuntimeWarning"),
]

VOTES, TRUTH = crowd()
CLUSTERS = clusterings(TRUTH)

DEGENERATE = {
    "one vote": [("a", "w", "x")],
    "one item": [("a", "v", "x"), ("a", "w", "y")],
    "one class": [(item, worker, "x") for item in "abc" for worker in "vw"],
    "one annotator": [("a", "w", "x"), ("b", "w", "y"), ("c", "w", "x")],
    "one vote each": [(f"i{n}", f"w{n}", "xyz"[n % 3]) for n in range(12)],
    "unanimous": [(f"i{n}", worker, "xy"[n % 2]) for n in range(8) for worker in "uvw"],
    "always opposed": [(item, *vote) for item in "abcd" for vote in (("v", "x"), ("w", "y"))],
    "more classes than items": [(f"i{n % 2}", f"w{n}", f"c{n}") for n in range(6)],
    "a thousand votes on an item": [
        (i, f"w{n}", "xy"[n % 9 == 0]) for n in range(1000) for i in "ab"
    ],
}


def run(method, votes=VOTES, clusters=CLUSTERS, **options):
    return aggregate(
        votes, method, clusters if METHODS[method].needs_clusterings else None, **options
    )


def halves(votes):
    return [(item, "k", number % 2) for number, item in enumerate(sorted({v[0] for v in votes}))]


def assert_sound(result):
    assert np.isfinite(result.probabilities).all()
    assert result.probabilities.min() >= 0
    np.testing.assert_allclose(result.probabilities.sum(axis=1), 1, atol=1e-9)
    assert np.isfinite(result.trace).all()
    assert result.weights.shape == result.votes.graph.model.shape
    assert np.isfinite(result.weights).all()


def test_finds_a_planted_truth(method):
    result = run(method)
    assert_sound(result)
    assert share_right(result, TRUTH) >= 0.8


@pytest.mark.parametrize("case", DEGENERATE)
def test_degenerate_votes_give_distributions(method, case):
    assert_sound(aggregate(DEGENERATE[case], method, halves(DEGENERATE[case])))


def rows(*alphabets):
    return st.lists(st.tuples(*map(st.sampled_from, alphabets)), min_size=1, max_size=25)


@settings(derandomize=True, max_examples=20, deadline=None, database=None)
@given(rows("abcdef", "uvwx", "123"), rows("abcdefgh", "lm", "pqr"), rows("abgz", "124"))
def test_any_small_job_gives_distributions(method, votes, clusters, gold):
    assert_sound(aggregate(votes, method, halves(votes) + clusters, dict(gold[1:3])))


def test_row_order_changes_nothing(method):
    votes, clusters = (random.Random(1).sample(table, len(table)) for table in (VOTES, CLUSTERS))
    shuffled, ordered = aggregate(votes, method, clusters), aggregate(VOTES, method, CLUSTERS)
    np.testing.assert_allclose(by_item(shuffled), by_item(ordered), atol=1e-6)


def test_renamed_items_and_annotators_change_nothing(method):
    votes = [(item[::-1], f"{9 - int(worker[1:])}", label) for item, worker, label in VOTES]
    clusters = [(item[::-1], *membership) for item, *membership in CLUSTERS]
    renamed = run(method, votes, clusters)
    np.testing.assert_allclose(renamed.probabilities, run(method).probabilities, atol=1e-6)


def test_unused_names_and_their_order_change_nothing(method):
    plain = aggregate(VOTES, method, CLUSTERS)
    votes = plain.votes
    padded = Votes.from_codes(
        items=[*votes.items, "no votes"],
        annotators=["idle", *votes.annotators],
        classes=["a spare", *reversed(votes.classes)],
        clusterings=["empty", *votes.clusterings],
        item=votes.item,
        annotator=votes.annotator + 1,
        label=len(votes.classes) - votes.label,
        cluster_item=votes.cluster_item,
        clustering=votes.clustering + 1,
        cluster=votes.cluster,
    )
    result = aggregate(padded, method)
    np.testing.assert_allclose(result.probabilities[:-1, :0:-1], plain.probabilities, atol=1e-9)
    np.testing.assert_allclose(np.sort(result.weights), np.sort(plain.weights), atol=1e-9)
    assert result.labels == [*plain.labels, ""]
    assert result.statuses[-1] == "unlabelled"


def test_a_gold_item_keeps_its_label(method):
    wrong = next(name for name in ("c0", "c1") if name != TRUTH["i0"])
    result = run(method, gold={"i0": wrong})
    assert (result.labels[0], result.statuses[0], result.confidence[0]) == (wrong, "gold", 1)


def test_each_iteration_is_reported(method):
    calls, seen = [], []
    result = run(
        method,
        iterations=3,
        tol=0,
        progress=lambda *call: calls.append(call),
        observe=lambda _, probabilities: seen.append(probabilities),
    )
    assert 1 <= len(result.trace) <= 3
    assert result.converged == (len(result.trace) < 3)
    assert calls == [(step.iteration, 3) for step in result.trace]
    assert [call[0] for call in calls] == [n for n, _ in zip(count(1), seen, strict=False)]
    np.testing.assert_array_equal(seen[-1], result.probabilities)


def test_no_votes_is_refused(method):
    with pytest.raises(InputError, match="no votes"):
        run(method, [])


def test_only_methods_that_need_clusterings_ask_for_them(method):
    if METHODS[method].needs_clusterings:
        with pytest.raises(InputError, match="clustering"):
            aggregate(VOTES, method)
    else:
        assert_sound(aggregate(VOTES, method))
