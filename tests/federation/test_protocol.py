"""The sites' and the coordinator's steps, with messages passed through JSON in one process."""

import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from aggregator import InputError, aggregate
from aggregator.federation import Holdings, Site, coordinate
from aggregator.federation.holdings import CLUSTER_COLUMNS, VOTE_COLUMNS
from tests.federation.splits import CLUSTERS, NAMES, SPLITS, VOTES, deal

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def frame(rows, columns):
    return pl.DataFrame(rows, dict.fromkeys(columns, pl.String), orient="row")


class Network:
    def __init__(self, dealt, **options):
        self.dealt, self.log, self.results = dealt, [], {name: [] for name in dealt}
        self.sites = {name: self.site(name, **options) for name in dealt}

    def site(self, name, **options):
        votes, clusters = self.dealt[name]
        held = Holdings(frame(votes, VOTE_COLUMNS), frame(clusters, CLUSTER_COLUMNS), **options)
        return Site(held, self.results[name].append)

    def exchange(self, messages):
        replies = {}
        for name, message in messages.items():
            reply = self.sites[name].answer(json.loads(json.dumps(message, allow_nan=False)))
            replies[name] = json.loads(json.dumps(reply, allow_nan=False))
            self.log.append((name, message, replies[name]))
        return replies

    def run(self, **params):
        return coordinate(NAMES, self.exchange, **params)

    def assert_central(self, **params):
        central = aggregate(VOTES, "bc3e", CLUSTERS, **params)
        for name, (votes, clusters) in self.dealt.items():
            held = list({row[0] for row in votes + clusters})
            expected = central.to_frame(True).filter(pl.col("item").is_in(held))
            found = self.results[name][-1].to_frame(True)
            assert_frame_equal(found.sort("item"), expected.sort("item"), rel_tol=0, abs_tol=1e-9)
        return central


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("params", [{}, {"tol": 0.005, "min_variance": 0.01, "max_drift": 8}])
def test_any_split_gives_the_central_result(split, params):
    network = Network(deal(split))
    summary = network.run(**params)
    central = network.assert_central(**params)
    assert {"inferred", "unlabelled"} < set(central.statuses)
    assert (summary.iterations, summary.converged) == (len(central.trace), central.converged)
    assert summary.items == 92


def test_sites_with_their_own_items_send_nothing_about_one_item():
    network = Network(deal("rows"), own_items=True)
    network.run()
    network.assert_central()
    for _, _, reply in network.log:
        assert not any(reply.get(field) for field in ("items", "vote_counts", "from_clusters"))


def test_a_site_with_its_own_items_refuses_to_count_one():
    site = Network(deal("rows"), own_items=True).sites["north"]
    body = {"classes": ["c0", "c1", "c2"], "items": [0], "clusters": []}
    reply = site.answer({"job": "j", "step": 1, "ask": "join", "body": body})
    assert reply == {"error": "it keeps its items to itself."}


def test_a_clustering_held_by_one_site_keeps_its_counts_there():
    network = Network(deal("columns"))
    assert network.run().shared_clusterings == 0
    assert not any(reply.get("cluster_counts") for _, _, reply in network.log)


def test_repeated_and_late_messages_do_no_harm():
    network = Network(deal("anyhow"))
    network.run(iterations=2)

    def stuttering(messages):
        network.exchange(messages)
        for name, message, _ in network.log[:45]:  # the last job's, and this one's first
            network.sites[name].answer(message)
        return network.exchange(messages)

    coordinate(NAMES, stuttering)
    network.assert_central()
    assert [len(results) for results in network.results.values()] == [2, 2, 2]


def test_a_restarted_site_is_named():
    network = Network(deal("rows"))

    def restarting(messages):
        if messages["south"]["ask"] == "update":
            network.sites["south"] = network.site("south")
        return network.exchange(messages)

    with pytest.raises(InputError, match=r"Site south .* restarted"):
        coordinate(NAMES, restarting)


def test_a_secret_changes_the_digests_and_not_the_result():
    plain, keyed = Network(deal("anyhow")), Network(deal("anyhow"), secret="s3cret")
    keyed.run()
    keyed.assert_central()
    digests = (set(each.sites["west"].holdings.description["items"]) for each in (plain, keyed))
    assert not set.intersection(*digests)
    keyed.sites["west"] = plain.sites["west"]
    with pytest.raises(InputError, match="north and west have different secrets"):
        keyed.run()


def test_sites_may_spell_a_class_differently_or_lack_it():
    dealt = deal("columns")
    dealt["west"][0] = [vote for vote in dealt["west"][0] if vote[2] != "c0"]
    central = aggregate([vote for votes, _ in dealt.values() for vote in votes], "bc3e", CLUSTERS)
    dealt["west"][0] = [(item, worker, label.upper()) for item, worker, label in dealt["west"][0]]
    network = Network(dealt)
    assert network.run().classes == ["c0", "c1", "c2"]
    (found,) = network.results["west"]
    rows = [central.items.index(item) for item in found.items]
    np.testing.assert_allclose(found.probabilities, central.probabilities[rows], atol=1e-9)


@pytest.mark.parametrize(
    ("votes", "clusters", "cause"), [(VOTES, [], "clustering"), ([], CLUSTERS, "any votes")]
)
def test_a_job_needs_votes_and_a_clustering(votes, clusters, cause):
    with pytest.raises(InputError, match=cause):
        Network(deal("rows", votes, clusters)).run()


def test_a_site_named_twice_is_refused():
    with pytest.raises(InputError, match="once"):
        coordinate(["north", "north"], Network(deal("rows")).exchange)
