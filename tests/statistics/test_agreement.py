from itertools import permutations

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import fleiss_kappa

from aggregator import InputError, aggregate
from aggregator.statistics import agreement_of, measure
from benchmarks.annotators import planted, votes_of
from tests.needs import shared


def real(name):
    return aggregate(shared(f"data/crowd/{name}/votes.csv"), "majority").votes


@pytest.mark.parametrize("name", ["adult", "cf", "dog", "ms", "rte", "web"])
def test_alpha_matches_the_krippendorff_package(name):
    votes = real(name)
    order = np.random.default_rng(0).permutation(len(votes.classes))
    found = agreement_of(votes, [votes.classes[code] for code in order])
    for level, alpha in (("nominal", found.krippendorff_alpha), ("ordinal", found.ordinal_alpha)):
        counts = votes.tallies()[:, order]
        assert alpha == pytest.approx(
            krippendorff.alpha(value_counts=counts, level_of_measurement=level), abs=1e-9
        )


@pytest.mark.parametrize("name", ["dog", "rte"])
def test_kappa_matches_statsmodels_where_items_have_equal_votes(name):
    votes = real(name)
    assert agreement_of(votes).fleiss_kappa == pytest.approx(
        fleiss_kappa(votes.tallies()), abs=1e-9
    )


def test_kappa_averages_each_items_share_of_agreeing_pairs():
    items = [[0, 0], [0, 1, 1], [1, 1, 1, 1, 0, 2], [2]]
    rows = [(i, who, label) for i, labels in enumerate(items) for who, label in enumerate(labels)]
    observed = np.mean([np.mean([a == b for a, b in permutations(each, 2)]) for each in items[:3]])
    chance = sum(np.mean([each.count(k) / len(each) for each in items[:3]]) ** 2 for k in range(3))
    found = agreement_of(votes_of(*zip(*rows, strict=True)))
    assert found.agreeing_pairs == pytest.approx(observed)
    assert found.fleiss_kappa == pytest.approx((observed - chance) / (1 - chance))


def test_an_order_must_name_every_class():
    with pytest.raises(InputError, match="lacks '1'"):
        agreement_of(votes_of([0, 0], [0, 1], [0, 1]), ["0"])


def test_pairwise_kappa_matches_scikit_learn():
    votes, _, _ = planted(0, per_item=10)
    pairs = measure(aggregate(votes)).pairs
    table = np.full((len(votes.annotators), len(votes.items)), -1)
    table[votes.annotator, votes.item] = votes.label
    assert len(pairs.models) == 30
    for first, kappas, counts in list(zip(*pairs, strict=True))[::5]:
        for second, kappa, count in zip(pairs.models, kappas, counts, strict=True):
            both = table[[first, second]][:, (table[[first, second]] >= 0).all(axis=0)]
            assert count == both.shape[1]
            if first != second and count >= 5 and both.min() < both.max():
                assert kappa == pytest.approx(cohen_kappa_score(*both))
            else:
                assert kappa is None
