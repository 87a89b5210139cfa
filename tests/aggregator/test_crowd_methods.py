"""The methods known from other tools, against naive versions and planted crowds."""

import numpy as np
import pytest

from aggregator import InputError, aggregate
from aggregator.methods import ebcc
from tests.aggregator.crowds import crowd, share_right

WEIGHING = ["dawid-skene", "one-coin", "mace", "glad", "bwa", "ebcc"]
VOTES, TRUTH = crowd(400, 3, (0.95, 0.9, 0.4, 0.3, 0, 0), per_item=5)


def one_hot(votes):
    """Items by annotators by classes."""
    said = np.zeros((len(votes.items), len(votes.annotators), len(votes.classes)))
    said[votes.item, votes.annotator, votes.label] = 1
    return said


def rows_to_one(table):
    return table / table.sum(axis=-1, keepdims=True)


def dawid_skene_step(said, u):
    confusions = rows_to_one(np.einsum("ik,iwl->wkl", u, said) + 0.1)
    return rows_to_one(
        (u.sum(axis=0) + 0.1) * np.exp(np.einsum("iwl,wkl->ik", said, np.log(confusions)))
    )


def one_coin_step(said, u):
    a = ((np.einsum("ik,iwk->w", u, said) + 0.3) / (said.sum(axis=(0, 2)) + 0.4))[:, None, None]
    confusions = np.where(np.eye(3), a, (1 - a) / 2)
    return rows_to_one(
        (u.sum(axis=0) + 1) * np.exp(np.einsum("iwl,wkl->ik", said, np.log(confusions)))
    )


@pytest.mark.parametrize(
    ("method", "step"), [("dawid-skene", dawid_skene_step), ("one-coin", one_coin_step)]
)
def test_equals_a_dense_version(method, step):
    result = aggregate(VOTES, method, iterations=5, tol=0)
    said = one_hot(result.votes)
    u = rows_to_one(said.sum(axis=1))
    for _ in range(5):
        u = step(said, u)
    np.testing.assert_allclose(result.probabilities, u, atol=1e-9)


@pytest.mark.parametrize("method", WEIGHING)
def test_experts_outweigh_spammers(method):
    result = aggregate(VOTES, method)
    assert share_right(result, TRUTH) > share_right(aggregate(VOTES, "majority"), TRUTH) + 0.04
    by = np.take(result.votes.annotators, result.votes.graph.model)
    assert result.weights[by == "w0"].min() > 2 * result.weights[by == "w5"].max()


@pytest.mark.parametrize("method", WEIGHING)
def test_gold_decides_between_two_annotators_who_always_differ(method):
    truth = {f"i{n}": "xy"[n % 2] for n in range(40)}
    votes = [
        (i, w, t if w == "right" else "yx"["xy".index(t)])
        for i, t in truth.items()
        for w in ("right", "wrong")
    ]
    assert share_right(aggregate(votes, method, gold=dict(list(truth.items())[:10])), truth) == 1


def test_ebcc_refuses_tables_past_its_limit(monkeypatch):
    monkeypatch.setattr(ebcc, "MOST_CELLS", 5_000)
    with pytest.raises(InputError, match="fewer subtypes"):
        aggregate(VOTES, "ebcc")
    assert aggregate(VOTES, "ebcc", subtypes=2).labels
