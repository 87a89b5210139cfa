"""What the default promises beyond the contract."""

import numpy as np
import pytest

from aggregator import aggregate, metrics
from tests.aggregator.crowds import clusterings, crowd, share_right

MIXED = (0.9, 0.9, 0.85, 0.55, 0.55, 0.5, 0, 0)


def calibration_error(result, truth):
    codes = [result.classes.index(truth[item]) if item in truth else -1 for item in result.items]
    return metrics.calibration_error(result.probabilities, np.array(codes))


@pytest.mark.parametrize("classes", [2, 5, 100])
def test_on_a_clean_crowd_it_matches_dawid_skene_and_is_calibrated(classes):
    votes, truth = crowd(1500, classes, MIXED, per_item=4)
    result = aggregate(votes)
    assert result.converged
    assert share_right(result, truth) > share_right(aggregate(votes, "majority"), truth) + 0.03
    assert share_right(result, truth) > share_right(aggregate(votes, "dawid-skene"), truth) - 0.01
    assert calibration_error(result, truth) < 0.08


def test_annotators_who_err_together_earn_less_confidence():
    independent, _ = crowd(800, 4, [0.72] * 7)
    # As many votes are right, but half of the items are hard for everyone.
    easy, hard = (crowd(800, 4, [skill] * 7)[0] for skill in (1, 0.44))
    dependent = easy[:2800] + hard[2800:]
    unanimous = [("all agree", f"w{n}", "c0") for n in range(3)]
    sure, wary = (aggregate(votes + unanimous).confidence[-1] for votes in (independent, dependent))
    assert sure > wary + 0.03


def test_renamed_classes_change_nothing():
    votes, truth = crowd(200, 4, per_item=3)
    renamed = [(item, worker, str(9 - int(label[1:]))) for item, worker, label in votes]
    results = [aggregate(rows, clusters=clusterings(truth)) for rows in (votes, renamed)]
    np.testing.assert_allclose(
        results[0].probabilities, results[1].probabilities[:, ::-1], atol=1e-6
    )


def test_evenly_split_votes_are_a_tie():
    assert aggregate([("a", "v", "x"), ("a", "w", "y")]).statuses == ["tie"]


def test_a_lone_vote_for_a_rare_class_stands():
    votes = [(n, n % 7, "rare" if n % 200 == 0 else "usual") for n in range(2000)]
    assert aggregate(votes).labels == [label for *_, label in votes]


def test_a_lone_vote_is_as_sure_as_its_annotator():
    votes, _ = crowd(300)
    result = aggregate([*votes, ("by the best", "w0", "c0"), ("by a spammer", "w4", "c0")])
    assert result.confidence[-2] > 0.8
    assert result.confidence[-1] < 0.5
    weights = dict(
        zip(np.take(result.votes.annotators, result.votes.graph.model), result.weights, strict=True)
    )
    assert weights["w0"] > 2 > 0.5 > weights["w4"]


@pytest.mark.parametrize("classes", [2, 4])
def test_a_little_gold_overrules_a_lying_majority(classes):
    votes, truth = crowd(300, classes, [0.9] * 5)
    lie = {f"c{n}": f"c{(n + 1) % classes}" for n in range(classes)}
    votes = [(i, w, lie[label] if w < "w3" else label) for i, w, label in votes]
    assert share_right(aggregate(votes), truth) < 0.2
    assert share_right(aggregate(votes, gold=dict(list(truth.items())[:10])), truth) > 0.9


def test_clusters_carry_a_few_votes_to_the_other_items():
    votes, truth = crowd(2000, 4, per_item=3)
    result = aggregate(votes[:300], clusters=clusterings(truth, count=3, purity=0.8))
    unvoted = dict(list(truth.items())[100:])
    assert result.statuses[100:] == ["inferred"] * 1900
    assert share_right(result, unvoted) > 0.88
    assert calibration_error(result, unvoted) < 0.08


def test_clusterings_of_something_else_neither_mislead_nor_convince():
    votes, truth = crowd(1000, per_item=3)
    topics = clusterings(crowd(1000, seed=1)[1], count=6, purity=1)
    plain, result = aggregate(votes[:600]), aggregate(votes[:600], clusters=topics)
    voted = dict(list(truth.items())[:200])
    assert share_right(result, voted) >= share_right(plain, voted) - 0.01
    assert result.confidence[200:].max() < 0.5


def test_gold_alone_names_a_cluster():
    votes = [(f"a{n}", "w", "x") for n in range(6)]
    clusters = [(f"{side}{n}", "k", side) for side in "ab" for n in range(8)]
    result = aggregate(votes, clusters=clusters, gold={f"b{n}": "y" for n in range(6)})
    assert result.labels == ["x"] * 8 + ["y"] * 8
