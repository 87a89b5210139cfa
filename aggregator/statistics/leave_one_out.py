"""What the other votes on an item say of an answer, so that no one is their own judge.

The model is small and the same for every method: with probability `skill` an annotator knows the
class, and otherwise guesses as the crowd votes. A known label overrules the votes.
"""

from typing import NamedTuple

import numpy as np

from aggregator.result import Result
from aggregator.statistics.answers import Answers
from aggregator.statistics.tally import Tally

ROUNDS = 2  # of EM, starting from the run's own probabilities
SKILL_RANGE = (0.02, 0.98)
PRIOR_VOTES = 4  # an annotator's record starts with this many of the crowd's average votes
TINY = 1e-9


class Verdicts(NamedTuple):
    """One entry an answer."""

    judged: np.ndarray  # its item has another vote or a known label
    agrees: np.ndarray  # 1 if it is the others' weighted choice, ½ if tied for it, else 0
    prior: np.ndarray  # the probability of its class on any item
    belief: np.ndarray  # on this item, given the other votes
    right: np.ndarray  # on this item, given every vote


def verdicts(result: Result, answers: Answers) -> Verdicts:
    votes, tally = result.votes, answers.tally
    guesses = _shares(votes.label, answers.classes)
    prior = _shares(result.label_codes[votes.vote_counts > 0], answers.classes)
    known = votes.gold[answers.item]
    settled = known >= 0
    judged = settled | (votes.vote_counts[answers.item] > answers.is_vote)
    surprise = answers.is_vote / guesses[answers.label]  # clusters follow the votes: no evidence

    right = result.probabilities[answers.item, answers.label]
    for _ in range(ROUNDS):
        skill = _skill(answers, right, judged, chance=float(prior @ guesses))
        odds = 1 + (skill / (1 - skill))[answers.model] * surprise  # a vote's factor on its class
        weight = np.log(odds)
        score = np.bincount(tally.cell, weight)
        right = _posterior(tally, score, prior)[tally.cell]
        right[settled] = known[settled] == answers.label[settled]

    belief = right / (right + (1 - right) * odds)
    agrees = np.where(settled, right, _leads(tally, score, weight, prior))
    return Verdicts(judged, agrees, prior[answers.label], belief, right)


def _shares(codes: np.ndarray, classes: int) -> np.ndarray:
    counts = np.bincount(codes, minlength=classes) + 1 / classes
    return counts / counts.sum()


def _skill(answers: Answers, right: np.ndarray, judged: np.ndarray, chance: float) -> np.ndarray:
    hits, counts = answers.total(right * judged), answers.total(judged)
    crowd = (hits.sum() + 1) / (counts.sum() + 2)
    accuracy = (hits + PRIOR_VOTES * crowd) / (counts + PRIOR_VOTES)
    return np.clip((accuracy - chance) / max(1 - chance, TINY), *SKILL_RANGE)


def _posterior(tally: Tally, score: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Each cell's probability. A class that has no cell has a score of 0."""
    highest, share = tally.item_max(score), prior[tally.label]
    mass, floor = share * np.exp(score - highest), np.exp(-highest)
    return np.minimum(mass / (tally.item_sum(mass - share * floor) + floor), 1)


def _leads(tally: Tally, score: np.ndarray, weight: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Whether, without an answer, its class is the likeliest of those that have votes."""
    evidence = np.where(score > 0, score + np.log(prior / prior.min())[tally.label], 0)
    own = np.where(score[tally.cell] - weight > TINY, evidence[tally.cell] - weight, 0)
    lead = own - tally.best_rival(evidence)[tally.cell]
    return (lead > TINY) + 0.5 * (np.abs(lead) <= TINY)
