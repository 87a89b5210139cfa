from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from aggregator import aggregate
from aggregator.statistics import measure
from benchmarks.annotators import CROWDS, flagged_shares, planted, votes_of


def table(votes, **options):
    return measure(aggregate(votes), **options).annotators


def flags(votes, **options):
    return table(votes, **options)["flags"].list.join(",").to_numpy()


@pytest.mark.parametrize("crowd", CROWDS, ids=str)
def test_spammers_are_flagged_and_the_honest_are_not(crowd):
    spammers, honest = flagged_shares(range(10), **crowd)
    assert spammers >= 0.95
    assert honest <= 0.02


def test_a_flag_names_the_behaviour():
    votes, _, behaviour = planted(0, each=200)
    assert flags(votes).tolist() == behaviour.tolist()


def test_one_class_is_not_constant_voting_where_the_others_agree():
    item, who = np.repeat(np.arange(100), 3), np.tile([0, 1, 2], 100)
    who[(item < 50) & (who == 2)] = 3  # 2 and 3 each get a batch of one class
    assert set(flags(votes_of(item, who, item // 50))) == {""}


def test_too_fast_is_measured_against_the_crowd():
    votes, _, _ = planted(0, spam=())
    pace = np.where(votes.annotator == 7, 1.0, np.where(votes.annotator == 8, 5.0, 9.0))
    found = table(votes, seconds=pl.DataFrame({"annotator": votes.annotator, "seconds": pace}))
    fast = found.filter(pl.col("flags").list.contains("too fast"))
    assert fast["name", "median_seconds"].rows() == [("7", 1.0)]


def test_an_annotator_cannot_agree_with_themselves():
    found = table(votes_of([0, 0, 1, 1, 2], [0, 1, 0, 1, 2], [0, 1, 1, 0, 1]))
    assert found["agreement_with_others"].to_list() == [0, 0, None]
    assert found["agreement"].to_list()[2] == 1
    assert found["accuracy"][2] is None


def test_the_interval_holds_the_real_accuracy():
    votes, truth, _ = planted(1, spam=["random"])
    real = np.bincount(votes.annotator, votes.label == truth[votes.item]) / 50
    found = table(votes).with_columns(real=real)
    assert (found["accuracy"] - real).abs().mean() < 0.05
    assert found["real"].is_between(found["accuracy_low"], found["accuracy_high"]).mean() >= 0.95
    assert (found["accuracy_high"] - found["accuracy_low"]).mean() < 0.3


def test_a_clustering_is_measured_by_its_clusters_commonest_labels():
    votes, truth, _ = planted(0, spam=())
    noise = np.random.default_rng(0).integers(3, size=len(truth))
    found = table(
        votes_of(
            votes.item,
            votes.annotator,
            votes.label,
            clusterings=["faithful", "noise"],
            cluster_item=np.tile(np.arange(len(truth)), 2),
            clustering=np.repeat([0, 1], len(truth)),
            cluster=np.concatenate([(truth + 1) % 3, noise]),
        )
    ).tail(2)
    assert found["accuracy"][0] > 0.95
    assert found["flags"].to_list() == [[], ["random"]]


def test_the_gold_score_counts_only_gold_items():
    votes = votes_of([0, 0, 1, 1, 2], [0, 1, 0, 1, 2], [0, 1, 1, 1, 1])
    found = table(replace(votes, gold=np.array([0, 1, -1], np.int32)))
    assert found["gold_votes", "gold_score"].rows() == [(2, 1), (2, 0.5), (0, None)]
