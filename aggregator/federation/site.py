"""A site's side of the protocol: one answer for each of the coordinator's messages."""

from collections.abc import Callable

import numpy as np

from aggregator import kernels
from aggregator.errors import InputError
from aggregator.federation.holdings import Holdings, SiteResult
from aggregator.federation.messages import Message, pack, plain, unpack
from aggregator.methods.ensembles.bc3e import Beliefs, Prior
from aggregator.methods.ensembles.memberships import class_counts, emissions, responsibilities
from aggregator.result import Result

JOBS_KEPT = 4


class Site:
    """`deliver` gets the consensus on this site's items at the end of each job."""

    def __init__(self, holdings: Holdings, deliver: Callable[[Result], None]) -> None:
        self.holdings, self.deliver = holdings, deliver
        self._jobs: dict[str, _Job] = {}
        self._seen: set[str] = set()

    def answer(self, message: Message) -> Message:
        """The reply, or {"error": why}. A message that comes again changes nothing."""
        try:
            return self._answer(**message)
        except InputError as error:
            return {"error": str(error)}

    def _answer(self, job: str, step: int, ask: str, body: Message) -> Message:
        if ask == "describe":
            return self.holdings.description
        if ask == "join" and job not in self._seen:
            self._seen.add(job)
            self._jobs[job] = _Job(self.holdings, self.deliver, step)
            if len(self._jobs) > JOBS_KEPT:
                del self._jobs[next(iter(self._jobs))]
        if job not in self._jobs:
            raise InputError("it has lost this job. Was it restarted, or is its name used twice?")
        return self._jobs[job].advance(step, ask, body)


class _Job:
    """`shared` items and clusters are the coordinator's to update; `own` items are this site's."""

    def __init__(self, holdings: Holdings, deliver: Callable[[Result], None], step: int) -> None:
        self.holdings, self.deliver = holdings, deliver
        self.step = step - 1
        self.reply: Message = {}

    def advance(self, step: int, ask: str, body: Message) -> Message:
        steps: dict[str, Callable[..., Message]] = {
            "join": self.join,
            "reach": self.reach,
            "update": self.update,
            "finish": self.finish,
        }
        if step == self.step + 1 and ask in steps:
            self.reply, self.step = steps[ask](**body), step
        if step != self.step:
            raise InputError(f"it expected step {self.step + 1}, and got {ask} as step {step}.")
        return self.reply

    def join(self, classes: list[str], items: list[int], clusters: list[int]) -> Message:
        """Learn what is shared, by places in the description, and count the votes on it."""
        if items and not len(self.holdings.item_order):
            raise InputError("it keeps its items to itself.")
        self.votes = self.holdings.in_classes(classes)
        self.counts = class_counts(self.votes)
        self.shared = self.holdings.item_order[np.array(items, int)]
        self.shared_clusters = np.array(clusters, int)
        self.beta = np.ones((len(self.holdings.clustering), len(classes)))
        return {"vote_counts": pack(self.counts[self.shared])}

    def reach(self, items: list[bool], clusters: list[bool]) -> Message:
        """Spread the news of which shared items and clusters some vote can reach."""
        component, size = self.holdings.component, len(self.counts)
        reached = np.pad(self.counts.any(axis=1), (0, len(self.beta)))
        reached[self.shared] |= np.array(items, bool)
        reached[size + self.shared_clusters] |= np.array(clusters, bool)
        reached = np.isin(component, component[reached])
        self.reached = reached[:size]
        self.pooled = self.shared[reached[self.shared]]
        self.own = np.setdiff1d(np.flatnonzero(self.reached), self.shared)
        self.beliefs = Beliefs(self.counts[self.own])
        self.clusters = self.holdings.clusters[np.concatenate([self.own, self.pooled])]
        return {
            "items": reached[self.shared].tolist(),
            "clusters": reached[size + self.shared_clusters].tolist(),
        }

    def update(self, prior: Message, probabilities: str, beta: str) -> Message:
        """One round of EM on what this site keeps, and its sums toward the rest."""
        self.beta[self.shared_clusters] = self._table(beta)
        before = self.beliefs.probabilities
        from_clusters, cluster_counts = responsibilities(
            self.clusters, np.vstack([before, self._table(probabilities)]), self.beta
        )
        self.beta = emissions(cluster_counts, self.holdings.clustering)
        given = Prior(np.array(prior["mean"]), np.array(prior["variance"]), prior["drift"])
        sums = self.beliefs.update(given, from_clusters[: len(self.own)])
        return {
            "sums": plain(sums),
            "moved": moved(before, self.beliefs.probabilities),
            "from_clusters": pack(from_clusters[len(self.own) :]),
            "cluster_counts": pack(cluster_counts[self.shared_clusters]),
        }

    def finish(self, probabilities: str, votes: str, params: Message, converged: bool) -> Message:
        table = np.full(self.counts.shape, 1 / self.counts.shape[1])
        table[self.own], table[self.pooled] = self.beliefs.probabilities, self._table(probabilities)
        all_votes = self.votes.vote_counts.copy()
        all_votes[self.pooled] = unpack(votes, 1).ravel()
        self.deliver(SiteResult(params, converged, self.votes, table, all_votes, self.reached))
        return {}

    def _table(self, text: str) -> np.ndarray:
        return unpack(text, len(self.votes.classes))


def moved(before: np.ndarray, after: np.ndarray) -> float:
    """How much probability moved, summed over the items."""
    return kernels.movement(before, after) * len(after) if len(after) else 0.0
