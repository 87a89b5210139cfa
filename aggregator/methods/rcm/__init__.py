"""RCM for crowds: items multiply their groups' evidence, where the paper averages it.

Each iteration has a group step and an item step (confusions.py), then class separation and the
projection to the simplex (separation.py). Its outcome is pooled with a weighted vote and tempered
(pooling.py), then joined by what the clusterings say (clusters.py). docs/rcm.md has the equations.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from aggregator.iteration import Estimate
from aggregator.methods.rcm.candidates import Candidates
from aggregator.methods.rcm.confusions import Confusions, starting_beliefs
from aggregator.methods.rcm.pooling import pool
from aggregator.methods.rcm.separation import nearest_classes, separate
from aggregator.scope import Scope
from aggregator.votes import Votes


def estimates(votes: Votes, *, alpha: float, eta: float) -> Iterator[Estimate]:
    if len(votes.classes) == 1:
        yield Estimate(votes.shares())
    elif not votes.clusterings:
        yield from _from_votes(votes, alpha, eta)
    else:
        from aggregator.methods.rcm.clusters import ClusterEvidence

        voted = Scope(votes, with_clusterings=False, every_class=True)
        clusters = ClusterEvidence(votes)
        for estimate in _from_votes(voted.votes, alpha, eta):
            yield clusters.join(estimate)


def _from_votes(votes: Votes, alpha: float, eta: float) -> Iterator[Estimate]:
    candidates = Candidates.of(votes)
    confusions = Confusions(votes, candidates, alpha)
    nearest = nearest_classes(candidates, len(votes.classes))
    beliefs = starting_beliefs(candidates)
    for iteration in count(1):
        beliefs, accuracy = confusions.step(beliefs)
        posterior = beliefs[:, 0] + beliefs[:, 1]
        separated = separate(candidates, posterior, nearest, eta / np.sqrt(iteration))
        beliefs *= np.divide(separated, posterior, out=separated)[:, None]
        probabilities, weights = pool(votes, candidates, posterior, accuracy, confusions.sources)
        yield Estimate(probabilities, weights[votes.graph.model])
