"""From the confusion model's posterior to probabilities that can be trusted.

That posterior treats votes as independent, so it is far too sure. It is pooled with a second base
model, a vote weighted by each annotator's log odds, and tempered by how much more the annotators
agree than independent ones would. The classes that are not an item's candidates act as one, the
rest, and share its probability by how often the crowd mistakes them for the candidates.
"""

from typing import NamedTuple

import numpy as np

from aggregator.kernels import LEAST_LOG, kernel
from aggregator.methods.rcm.candidates import Candidates
from aggregator.votes import Votes

VOTE_WEIGHT = 0.85  # of the weighted vote over √votes, against 1 for the log posterior
DOUBT = 0.002  # added to the posterior, so that it cannot rule a class out alone
SHARPNESS = 0.6  # the exponent on the pool for independent annotators
LONE_SHARPNESS = 0.43  # for an item with one vote, which has no other to depend on
DEPENDENCE_COST = 10.5
FEW_VOTES = 1.6  # at this many votes an item, the exponent is halved
USUAL_DEPENDENCE = 0.08  # assumed until the pairs of votes outweigh...
USUAL_PAIRS = 30.0  # ...this many
NOISE = 0.01  # spread evenly: even a unanimous crowd is sometimes wrong


class WeightedVote(NamedTuple):
    """The one-coin model. `evidence` and `posterior` have one entry a candidate."""

    evidence: np.ndarray
    posterior: np.ndarray
    rest: np.ndarray  # one entry an item: the probability that no candidate is right
    hits: np.ndarray  # one entry an annotator: the expected number of right votes


def pool(
    votes: Votes,
    candidates: Candidates,
    posterior: np.ndarray,
    accuracy: np.ndarray,
    sources: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Items' probabilities, and annotators' weights. `sources` is P(class | answer)."""
    weights = np.log(accuracy * (len(sources) - 1) / (1 - accuracy))
    ballots = (votes.graph.starts, votes.annotator, votes.label)
    shortlist = (candidates.starts, candidates.label)
    vote = WeightedVote(*_weighted_vote(ballots, shortlist, weights, len(sources)))
    # With few votes an item, dependence cannot be measured, and it is safer to assume some.
    unseen = (FEW_VOTES * len(votes.items) / len(votes.item)) ** 2
    sharpness = SHARPNESS / (1 + DEPENDENCE_COST * dependence(votes, candidates, vote) + unseen)
    constants = (VOTE_WEIGHT, DOUBT, sharpness, NOISE)
    degrees = votes.graph.degrees
    pooled = _pool(shortlist, degrees, posterior, vote.evidence, vote.rest, sources, constants)
    return votes.pin_gold(pooled), weights


def dependence(votes: Votes, candidates: Candidates, vote: WeightedVote) -> float:
    """The correlation of two annotators' errors on one item; 0 for independent annotators."""
    classes, mean = len(votes.classes), vote.hits.sum() / len(votes.item)
    given = np.bincount(votes.graph.model, votes.graph.sizes)
    accuracy = (vote.hits + 2 * mean) / (given + 2)
    ballots = (votes.graph.starts, votes.annotator, votes.label)
    shortlist = (candidates.starts, candidates.label)
    excess, pairs = _covariance(ballots, shortlist, vote.posterior, vote.rest, accuracy, classes)
    variance = pairs * max(0.0, 1 - mean**2 - (1 - mean) ** 2 / (classes - 1))
    return max(0.0, (excess + USUAL_DEPENDENCE * USUAL_PAIRS) / (variance + USUAL_PAIRS))


@kernel
def _weighted_vote(
    ballots: tuple[np.ndarray, ...],
    shortlist: tuple[np.ndarray, ...],
    weights: np.ndarray,
    classes: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Classes start level: a skewed prior would overrule every lone vote for a rare class."""
    (first_vote, annotator, answer), (starts, label) = ballots, shortlist
    evidence, posterior = np.empty(len(label)), np.empty(len(label))
    rest, hits, by_class = np.zeros(len(starts) - 1), np.zeros(len(weights)), np.zeros(classes)
    for item in range(len(rest)):
        for vote in range(first_vote[item], first_vote[item + 1]):
            by_class[answer[vote]] += weights[annotator[vote]]
        highest, others = 0.0, classes - (starts[item + 1] - starts[item])
        for one in range(starts[item], starts[item + 1]):
            evidence[one] = by_class[label[one]]
            highest = max(highest, evidence[one])
        total = rest[item] = others * np.exp(max(-highest, LEAST_LOG))
        for vote in range(first_vote[item], first_vote[item + 1]):
            by_class[answer[vote]] = 0
        for one in range(starts[item], starts[item + 1]):
            posterior[one] = np.exp(max(evidence[one] - highest, LEAST_LOG))
            total += posterior[one]
        rest[item] /= total
        for one in range(starts[item], starts[item + 1]):
            posterior[one] /= total
            by_class[label[one]] = posterior[one]
        for vote in range(first_vote[item], first_vote[item + 1]):
            hits[annotator[vote]] += by_class[answer[vote]]
        for one in range(starts[item], starts[item + 1]):
            by_class[label[one]] = 0
    return evidence, posterior, rest, hits


@kernel
def _covariance(
    ballots: tuple[np.ndarray, ...],
    shortlist: tuple[np.ndarray, ...],
    posterior: np.ndarray,
    rest: np.ndarray,
    accuracy: np.ndarray,
    classes: int,
) -> tuple[float, float]:
    """The expected Σ ⟨r, r′⟩ over ordered pairs of votes on an item, and the number of pairs.

    r is a vote as a one-hot row, less what its annotator's accuracy predicts. The product has two
    parts: being right together, and giving the same wrong answer.
    """
    (first_vote, annotator, answer), (starts, label) = ballots, shortlist
    tally, skill = np.zeros(classes), np.zeros(classes)
    excess, pairs, chance = 0.0, 0.0, 1 / (classes - 1)
    for item in range(len(rest)):
        size = first_vote[item + 1] - first_vote[item]
        expected, squares, agreeing = 0.0, 0.0, 0.0
        for vote in range(first_vote[item], first_vote[item + 1]):
            right = accuracy[annotator[vote]]
            expected, squares = expected + right, squares + right**2
            agreeing += 2 * tally[answer[vote]]
            tally[answer[vote]] += 1
            skill[answer[vote]] += right
        for one in range(starts[item], starts[item + 1] + 1):
            is_rest = one == starts[item + 1]
            hits, their_skill = (0.0, 0.0) if is_rest else (tally[label[one]], skill[label[one]])
            together = (hits - expected) ** 2 - hits + 2 * their_skill - squares
            alike = agreeing - hits * (hits - 1) - chance * (size - hits) * (size - hits - 1)
            excess += (rest[item] if is_rest else posterior[one]) * (
                (1 + chance) * together + alike
            )
        for vote in range(first_vote[item], first_vote[item + 1]):
            tally[answer[vote]] = skill[answer[vote]] = 0
        pairs += size * (size - 1.0)
    return excess, pairs


@kernel
def _pool(
    shortlist: tuple[np.ndarray, ...],
    degrees: np.ndarray,
    posterior: np.ndarray,
    evidence: np.ndarray,
    rest: np.ndarray,
    sources: np.ndarray,
    constants: tuple[float, float, float, float],
) -> np.ndarray:
    (starts, label), (vote_weight, doubt, sharpness, noise) = shortlist, constants
    classes = len(sources)
    pooled, scores = np.zeros((len(rest), classes)), np.empty(classes)
    log_counts = np.log(np.arange(classes))
    for item in range(len(rest)):
        first, size = starts[item], starts[item + 1] - starts[item]
        weight = vote_weight / np.sqrt(degrees[item])
        power = sharpness if degrees[item] > 1 else LONE_SHARPNESS
        of_rest = np.log(rest[item] + doubt) + weight * log_counts[max(classes - size, 1)]
        highest = of_rest
        for one in range(size):
            believed = posterior[first + one] * (1 - rest[item])
            scores[one] = np.log(believed + doubt) + weight * evidence[first + one]
            highest = max(highest, scores[one])
        total = of_rest = np.exp(power * (of_rest - highest)) if size < classes else 0.0
        for one in range(size):
            scores[one] = np.exp(max(power * (scores[one] - highest), LEAST_LOG))
            total += scores[one]
        scale = (1 - noise) / total
        if size < classes:
            for one in range(first, first + size):
                for column in range(classes):
                    pooled[item, column] += sources[label[one], column]
            for one in range(first, first + size):
                pooled[item, label[one]] = 0
            others = 0.0
            for column in range(classes):
                others += pooled[item, column]
            part = scale * of_rest / others
            for column in range(classes):
                pooled[item, column] = part * pooled[item, column] + noise / classes
        for one in range(size):
            pooled[item, label[first + one]] = scale * scores[one] + noise / classes
    return pooled
