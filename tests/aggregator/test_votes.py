import numpy as np
import pytest

from aggregator import InputError, Votes
from aggregator.graph import renumber, stable_order


def build(**changes):
    names = {"items": ["a", "b", "c"], "annotators": ["v", "w"], "classes": ["x", "y"]}
    codes = {"item": [1, 0, 1, 0], "annotator": [1, 1, 1, 0], "label": [0, 0, 1, 0]}
    return Votes.from_codes(**names | codes | changes)


def test_votes_are_sorted_and_the_last_repeat_counts():
    votes = build()
    assert np.array([votes.item, votes.annotator, votes.label]).T.tolist() == [
        [0, 0, 0],
        [0, 1, 0],
        [1, 1, 1],
    ]
    assert votes.shares().tolist() == [[1, 0], [0, 1], [0.5, 0.5]]


def test_the_graph_has_a_group_for_each_answer_given():
    graph = build(
        clusterings=["k"], cluster_item=[2, 0], clustering=[0, 0], cluster=[900, 900]
    ).graph
    assert (graph.model.tolist(), graph.answer.tolist()) == ([0, 1, 1, 2], [0, 0, 1, 900])
    assert graph.vote_groups == 3
    assert graph.matrix.toarray().tolist() == [[1, 1, 0, 1], [0, 0, 1, 0], [0, 0, 0, 1]]
    assert [part.tolist() for part in graph.members] == [[0, 1, 2, 3, 5], [0, 0, 1, 0, 2]]


@pytest.mark.parametrize(
    "changes",
    [
        {"label": [0, 0, 0, 2]},
        {"item": [0, 0, 0, -1]},
        {"item": [0]},
        {"item": [0.5] * 4},
        {"gold": [0]},
    ],
)
def test_bad_codes_are_refused(changes):
    with pytest.raises(InputError):
        build(**changes)


@pytest.mark.parametrize("scale", [1, 2**58])
def test_small_and_huge_keys_sort_and_number_alike(scale):
    keys = np.random.default_rng(0).integers(9, size=200) * scale
    np.testing.assert_array_equal(stable_order(keys), np.argsort(keys, kind="stable"))
    for ours, numpys in zip(renumber(keys), np.unique(keys, return_inverse=True), strict=True):
        np.testing.assert_array_equal(ours, numpys)
