"""What the clusterings say about each item: the votes on the other members of its clusters.

A cluster's class shares come from votes alone, leaving out the item's own. Each clustering's weight
is fitted by how well it then predicts the votes. So clusterings cannot confirm one another, copies
share one weight, and one that is unrelated to the question gets none.
"""

import numpy as np
from scipy.optimize import minimize

from aggregator import kernels
from aggregator.iteration import Estimate
from aggregator.methods.rcm.confusions import class_prior
from aggregator.votes import Votes

CLUSTER_ITEMS = 2.0  # pseudo-items at the class prior in every cluster
RIDGE = 0.02  # on the weights, against the log likelihood of all items
EVEN = 0.25  # the part of the total weight that the clusterings share equally
VOTE_ODDS = 3.0  # of a vote being right, as the fit assumes


class ClusterEvidence:
    def __init__(self, votes: Votes) -> None:
        self.votes, graph = votes, votes.graph
        self.voted = votes.vote_counts > 0
        self.known = self.voted | (votes.gold >= 0)
        self.shares = votes.pin_gold(votes.shares()) * self.known[:, None]
        self.prior = class_prior(self.shares.sum(axis=0))
        self.members = graph.matrix[:, graph.vote_groups :]
        self.clustering = graph.model[graph.vote_groups :] - len(votes.annotators)
        # Shares are taken as offsets from the prior, where the pseudo-items add nothing.
        self.own = self.shares[self.known] - self.prior
        self.witnesses = self.members[self.known]
        self.sums = self.witnesses.T @ self.own
        self.sizes = self.witnesses.sum(axis=0) + CLUSTER_ITEMS

        weights = self._fit()
        weights = ((1 - EVEN) * weights + EVEN * weights.mean())[self.clustering]
        self.scores = self.members @ (self.sums * (weights / self.sizes)[:, None])
        self.scores[self.known] = self._left_out(weights)
        self.weights = weights * self.sums.max(axis=1) / self.sizes
        # Votes and clusters often rest on the same features, so their pool is tempered by the
        # share of the probability that the clusters alone would move.
        alone = kernels.softmax(self.scores[self.known] + np.log(self.prior))
        self.overlap = np.abs(alone - self.prior).sum() / (2 * len(alone))

    def join(self, from_votes: Estimate) -> Estimate:
        """Pool with an estimate that covers only the voted items and the vote groups."""
        assert from_votes.weights is not None
        scores = self.scores + np.log(self.prior)
        pooled = self.scores[self.voted] + np.log(from_votes.probabilities + 1e-12)
        scores[self.voted] = pooled / (1 + self.overlap)
        probabilities = self.votes.pin_gold(kernels.softmax(scores))
        return Estimate(probabilities, np.concatenate([from_votes.weights, self.weights]))

    def _left_out(self, weights: np.ndarray) -> np.ndarray:
        """For items with votes or gold: Σ weight × (a cluster's shares without them − prior)."""
        scale = weights / (self.sizes - 1)
        own = (self.witnesses @ scale)[:, None] * self.own
        return self.witnesses @ (self.sums * scale[:, None]) - own

    def _fit(self) -> np.ndarray:
        """The clusterings' weights that make the votes most likely."""
        votes = self.votes
        evidence = np.log(VOTE_ODDS * (len(self.prior) - 1)) * np.sqrt(votes.vote_counts)
        likelihood = votes.pin_gold(kernels.softmax(evidence[:, None] * self.shares))[self.known]

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            before = kernels.softmax(self._left_out(weights[self.clustering]) + np.log(self.prior))
            joint = before * likelihood
            chance = joint.sum(axis=1)
            slope = before - joint / chance[:, None]
            by_cluster = ((self.witnesses.T @ slope) * self.sums).sum(axis=1)
            by_cluster -= self.witnesses.T @ (slope * self.own).sum(axis=1)
            gradient = np.bincount(self.clustering, by_cluster / (self.sizes - 1))
            return RIDGE / 2 * weights @ weights - np.log(chance).sum(), gradient + RIDGE * weights

        start = np.ones(len(votes.clusterings))
        return minimize(loss, start, jac=True, bounds=[(0, None)] * len(start)).x
