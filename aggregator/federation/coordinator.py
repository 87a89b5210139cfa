"""The coordinator's side of the protocol: it adds up the sites' sums and runs the M-step."""

import itertools
import uuid
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from aggregator.errors import InputError
from aggregator.federation.messages import Message, pack, plain, unpack
from aggregator.federation.site import moved
from aggregator.formats.labels import spellings
from aggregator.methods import METHODS
from aggregator.methods.ensembles.bc3e import Beliefs, Prior, Sums
from aggregator.methods.ensembles.memberships import emissions

Exchange = Callable[[dict[str, Message]], dict[str, Message]]  # by site: messages to replies


class Summary(NamedTuple):
    classes: list[str]
    items: int  # that some vote reaches
    shared_items: int
    shared_clusterings: int
    iterations: int
    converged: bool


def coordinate(sites: Sequence[str], exchange: Exchange, **params: Any) -> Summary:
    """Run `bc3e` with these parameters. Each site ends with the consensus on its own items."""
    params = METHODS["bc3e"].check(params)
    if not sites or len(set(sites)) < len(sites):
        raise InputError("Name each site once.")
    job = _Job(sites, exchange)
    beliefs = Beliefs(job.reach(job.join()))
    limits = params["min_variance"], params["max_drift"]
    prior = Prior.first(len(job.classes), *limits)
    beta = np.ones((job.clusters.size, len(job.classes)))
    for iteration in range(1, params["iterations"] + 1):
        before = beliefs.probabilities
        replies = job.ask(
            "update",
            {"prior": plain(prior)},
            probabilities=job.items.scatter(before),
            beta=job.clusters.scatter(beta),
        )
        here = beliefs.update(prior, job.add(job.items, replies, "from_clusters"))
        parts = [here._asdict(), *(reply["sums"] for reply in replies.values())]
        sums = Sums(*(np.sum([part[name] for part in parts], axis=0) for name in Sums._fields))
        prior = Prior.fit(sums, *limits)
        beta = emissions(job.add(job.clusters, replies, "cluster_counts"), job.clustering)
        change = moved(before, beliefs.probabilities) + sum(r["moved"] for r in replies.values())
        converged = bool(iteration > 1 and change / sums.items < params["tol"])
        if converged:
            break
    job.ask(
        "finish",
        {"params": params, "converged": converged},
        probabilities=job.items.scatter(beliefs.probabilities),
        votes=job.items.scatter(beliefs.counts.sum(axis=1)),
    )
    shared = job.items.size, len(set(job.clustering))
    return Summary(job.classes, int(sums.items), *shared, iteration, converged)


class _Shared(NamedTuple):
    """A table that the coordinator keeps, and which of its rows each site has."""

    size: int
    rows: dict[str, np.ndarray]

    @classmethod
    def of(cls, digests: Mapping[str, list[str]]) -> "_Shared":
        row: dict[str, int] = {}
        rows = {
            site: np.array([row.setdefault(digest, len(row)) for digest in held], int)
            for site, held in digests.items()
        }
        return cls(len(row), rows)

    def only(self, kept: np.ndarray) -> "_Shared":
        row = np.cumsum(kept) - 1
        return _Shared(int(kept.sum()), {s: row[rows[kept[rows]]] for s, rows in self.rows.items()})

    def scatter(self, table: np.ndarray) -> dict[str, str]:
        return {site: pack(table[rows]) for site, rows in self.rows.items()}


class _Job:
    def __init__(self, sites: Sequence[str], exchange: Exchange) -> None:
        self.sites, self.exchange = sites, exchange
        self.id, self.steps = uuid.uuid4().hex, itertools.count()

    def ask(self, ask: str, common: Message, **by_site: Mapping[str, Any]) -> dict[str, Message]:
        header = {"job": self.id, "step": next(self.steps), "ask": ask}
        replies = self.exchange(
            {
                site: header | {"body": common | {name: of[site] for name, of in by_site.items()}}
                for site in self.sites
            }
        )
        for site in self.sites:
            if "error" in replies[site]:
                raise InputError(f"Site {site} stopped the job: {replies[site]['error']}")
        return replies

    def add(self, shared: _Shared, replies: dict[str, Message], field: str) -> np.ndarray:
        total = np.zeros((shared.size, len(self.classes)))
        for site, rows in shared.rows.items():
            total[rows] += unpack(replies[site][field], len(self.classes))
        return total

    def join(self) -> np.ndarray:
        """Agree on the classes and on what is shared. Returns the shared items' vote counts."""
        held = self.ask("describe", {})
        _check(held)
        labels = Counter(label for site in held.values() for label in site["classes"])
        self.classes = sorted(set(spellings(labels).values()))
        items, clusters = _shared_places(held, "items"), _shared_places(held, "clusterings")

        def picked(field: str, places: dict[str, list[int]]) -> _Shared:
            return _Shared.of({s: [held[s][field][place] for place in places[s]] for s in held})

        self.items, self.clusters = picked("items", items), picked("clusters", clusters)
        self.clustering = np.zeros(self.clusters.size, int)
        for site, codes in picked("clusterings", clusters).rows.items():
            self.clustering[self.clusters.rows[site]] = codes
        replies = self.ask("join", {"classes": self.classes}, items=items, clusters=clusters)
        return self.add(self.items, replies, "vote_counts")

    def reach(self, counts: np.ndarray) -> np.ndarray:
        """Leave out, as a central run does, items that no chain of clusters joins to a vote."""
        reached = {"items": counts.sum(axis=1) > 0, "clusters": np.zeros(self.clusters.size, bool)}
        tables = {"items": self.items, "clusters": self.clusters}
        growing = True
        while growing:
            sent = {
                kind: {site: flags[rows].tolist() for site, rows in tables[kind].rows.items()}
                for kind, flags in reached.items()
            }
            growing = False
            for site, reply in self.ask("reach", {}, **sent).items():
                for kind, flags in reached.items():
                    growing |= reply[kind] != sent[kind][site]
                    flags[tables[kind].rows[site]] |= np.array(reply[kind], bool)
        self.items = self.items.only(reached["items"])
        return counts[reached["items"]]


def _check(held: dict[str, Message]) -> None:
    first, *others = held
    for site in others:
        if held[site]["secret_check"] != held[first]["secret_check"]:
            raise InputError(f"Sites {first} and {site} have different secrets.")
    if not any(site["classes"] for site in held.values()):
        raise InputError("No site has any votes.")
    if not any(site["clusters"] for site in held.values()):
        raise InputError("bc3e needs at least one clustering, and no site has one.")


def _shared_places(held: dict[str, Message], field: str) -> dict[str, list[int]]:
    """For each site, the places in its list of the digests that another site has too."""
    holders = Counter(digest for site in held.values() for digest in set(site[field]))
    return {
        name: [place for place, digest in enumerate(site[field]) if holders[digest] > 1]
        for name, site in held.items()
    }
