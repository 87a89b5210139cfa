"""Adaptive voting: which item deserves the next vote, and which needs no more.

reliabilities = learn(votes)
numbers = np.arange(len(votes.items))
beliefs = believe(reliabilities, numbers, votes.item, votes.annotator, votes.label)
retired(beliefs, Rules(target=0.95))

Every function is pure. The live queue and the benchmark call the same ones.
"""

from aggregator.adaptive.beliefs import Beliefs, believe
from aggregator.adaptive.forecast import votes_needed
from aggregator.adaptive.learning import learn
from aggregator.adaptive.policy import Rules, priority, retired, sure, worth
from aggregator.adaptive.reliabilities import STRANGER, Reliabilities

__all__ = [
    "STRANGER",
    "Beliefs",
    "Reliabilities",
    "Rules",
    "believe",
    "learn",
    "priority",
    "retired",
    "sure",
    "votes_needed",
    "worth",
]
