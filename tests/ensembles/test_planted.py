"""What the ensemble methods are for, on planted truths and on real models' outputs."""

import numpy as np
import pytest

from aggregator import InputError, aggregate
from aggregator.comparison import compare, load_tasks
from aggregator.methods.ensembles import ENSEMBLE_METHODS
from tests.aggregator.crowds import by_item, clusterings, crowd, share_right
from tests.ensembles.jobs import job
from tests.needs import shared

every_method = pytest.mark.parametrize("method", [method.name for method in ENSEMBLE_METHODS])


@every_method
def test_good_clusterings_mend_weak_votes(method):
    votes, clusters, truth = job(items=300)
    majority = share_right(aggregate(votes, "majority"), truth)
    assert share_right(aggregate(votes, method, clusters), truth) > majority + 0.08


@every_method
def test_items_without_votes_are_inferred(method):
    votes, clusters, truth = job(items=300)
    result = aggregate(votes[:450], method, clusters)
    assert share_right(result, dict(list(truth.items())[150:])) > 0.9
    assert result.statuses.count("inferred") > 140


@every_method
def test_no_name_and_no_seed_changes_a_result(method):
    votes, clusters, _ = job(sparse=True)

    def flip(name):
        return "".join(chr(0x5000 - ord(letter)) for letter in name)  # reverses the sorted order

    plain = aggregate(votes, method, clusters)
    votes, clusters = ([(i, flip(m), flip(a)) for i, m, a in t[::-1]] for t in (votes, clusters))
    renamed = aggregate(votes, method, clusters, seed=5)
    columns = [renamed.classes.index(flip(name)) for name in plain.classes]
    np.testing.assert_allclose(by_item(renamed)[:, columns], by_item(plain), atol=1e-6)


@pytest.mark.parametrize("method", ["bc3e", "c3e", "lwe"])
def test_a_gold_label_spreads_through_its_cluster(method):
    clusters = [("a", "k", "1"), ("b", "k", "2"), ("gold", "k", "3"), ("mate", "k", "3")]
    result = aggregate([("a", "w", "x"), ("b", "w", "y")], method, clusters, {"gold": "y"})
    assert result.labels[result.items.index("mate")] == "y"


def test_ecmc_refuses_too_many_patterns():
    votes, _ = crowd(1600, skills=[0] * 12)
    with pytest.raises(InputError, match="at most 1,500 distinct patterns"):
        aggregate(votes, "ecmc")


def test_ecmc_takes_many_items_with_few_patterns():
    votes, truth = crowd(5000, skills=(0.8, 0.8))
    assert share_right(aggregate(votes, "ecmc", clusterings(truth)), truth) > 0.93


def test_ecmc_refuses_crossed_thresholds():
    with pytest.raises(InputError, match="less than together"):
        aggregate(job()[0], "ecmc", apart=0.7)


def test_mcla_refuses_too_many_pairs_of_groups():
    with pytest.raises(InputError, match="pairs of groups"):
        aggregate([("a", f"w{n}", "xy"[n % 2]) for n in range(5100)], "mcla")


@pytest.fixture(scope="module")
def text_tasks():
    tasks = load_tasks([shared("data/ensembles")])
    return [task for task in tasks if task.name.startswith(("news", "cora"))]


@every_method
def test_accuracy_on_the_text_tasks(method, text_tasks):
    comparison = compare(text_tasks, [method])
    assert len(comparison.scores[method]) == 10
    assert comparison.mean(method, "accuracy") >= (0.75 if method == "lwe" else 0.8)
