"""The group step and the item step: how each annotator answers each kind of item.

Every class has two kinds of item, hard and clear, so that errors which many annotators share on a
hard item do not count as independent evidence. A state is a class and a kind. Beliefs have one
row a candidate and one column a kind.
"""

import numpy as np

from aggregator import kernels
from aggregator.graph import pairs
from aggregator.kernels import kernel
from aggregator.methods.rcm.candidates import Candidates
from aggregator.votes import Votes

CLEAR_SHARE = 0.65  # an item starts as clear where its class has more than this share of votes
CLEAR_SLOPE = 10.0
ANCHOR = 0.1  # the part of every count that stays as the vote shares gave it
HABIT = 0.5  # the part of an annotator's prior in which they err by giving their usual answers
GOLD_WEIGHT = 3.0  # a gold item counts as this many
# Pseudo-counts.
ACCURACY_VOTES = 10.0  # for an annotator's accuracy, at the crowd's
HABIT_VOTES = 10.0  # a class, for an annotator's usual answers, at the class prior
CROWD_VOTES = 2.0  # a class, for each row of the crowd's confusions...
CROWD_SKILL = 0.6  # ...with this share known and the others guessed
PRIOR_ITEMS = 5.0  # a class, for the class prior


def class_prior(totals: np.ndarray) -> np.ndarray:
    """From each class's total vote share. Never refitted: with few votes it would run away."""
    return (totals + PRIOR_ITEMS) / (totals + PRIOR_ITEMS).sum()


def starting_beliefs(candidates: Candidates) -> np.ndarray:
    clear = 1 / (1 + np.exp(CLEAR_SLOPE * (CLEAR_SHARE - candidates.share)))
    return np.column_stack([1 - clear, clear]) * candidates.share[:, None]


class Confusions:
    def __init__(self, votes: Votes, candidates: Candidates, alpha: float) -> None:
        graph, cells, classes = votes.graph, candidates.cells, len(votes.classes)
        self.candidates = candidates
        self.pseudo_votes = alpha * classes
        self.prior = class_prior(np.bincount(candidates.label, candidates.share, classes))
        # A lone vote always agrees with itself, which says nothing about its annotator.
        worth = np.where(votes.gold >= 0, GOLD_WEIGHT, votes.vote_counts > 1).astype(np.float32)
        self.worth = np.repeat(worth, np.diff(candidates.starts))

        # One entry a cell. A row is an annotator's answers to one class.
        self.annotator, self.answer = graph.model[cells.model], graph.answer[cells.model]
        self.row = pairs(self.annotator, cells.answer)[0]
        self.hit = np.flatnonzero(self.answer == cells.answer)
        habit = graph.sizes + HABIT_VOTES * classes * self.prior[graph.answer]
        habit /= (np.bincount(votes.annotator) + HABIT_VOTES * classes)[graph.model]
        self.habit = habit[cells.model]
        first = kernels.collect(cells, starting_beliefs(candidates) * self.worth[:, None])
        self.anchor = ANCHOR * first
        self.given = np.bincount(self.annotator, first.sum(axis=1))

        crowd = _totals(cells.answer * classes + self.answer, first, classes**2)
        crowd = crowd.reshape(classes, classes, 2)
        crowd += CROWD_VOTES * (CROWD_SKILL * (classes * np.eye(classes) - 1) + 1)[:, :, None]
        self.crowd_accuracy = np.trace(crowd).sum() / crowd.sum()
        self.sources = kernels.normalise(crowd.sum(axis=2).T.copy())  # P(class | answer)
        self.crowd = crowd / crowd.sum(axis=1, keepdims=True)  # class, answer, kind

    def step(self, beliefs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The next beliefs, written over these, and each annotator's accuracy."""
        candidates = self.candidates
        beliefs *= self.worth[:, None]
        kinds = kernels.normalise(_totals(candidates.label, beliefs, len(self.prior)) + 1)
        counts = kernels.collect(candidates.cells, beliefs)
        counts *= 1 - ANCHOR
        counts += self.anchor
        accuracy = self._accuracy(counts)
        evidence = self._log_confusions(counts, accuracy)
        scores = kernels.spread(candidates.cells, evidence, out=beliefs)
        log_prior = np.log(kinds * self.prior[:, None])
        return _posterior(candidates.starts, candidates.label, scores, log_prior), accuracy

    def _accuracy(self, counts: np.ndarray) -> np.ndarray:
        hits = _totals(self.annotator[self.hit], counts[self.hit], len(self.given)).sum(axis=1)
        return (hits + ACCURACY_VOTES * self.crowd_accuracy) / (self.given + ACCURACY_VOTES)

    def _log_confusions(self, counts: np.ndarray, accuracy: np.ndarray) -> np.ndarray:
        """log P(answer | annotator, state) for each cell. Overwrites `counts`."""
        totals = _totals(self.row, counts, self.row.max() + 1) + self.pseudo_votes
        edge = accuracy / (1 - accuracy) * (1 - self.crowd_accuracy) / self.crowd_accuracy
        cells = (self.annotator, self.candidates.cells.answer, self.answer, self.habit, self.row)
        _shrink(counts, totals, cells, self.crowd, edge, self.pseudo_votes, HABIT)
        return np.log(counts, out=counts)


@kernel
def _totals(index: np.ndarray, rows: np.ndarray, size: int) -> np.ndarray:
    totals = np.zeros((size, 2))
    for row in range(len(rows)):
        totals[index[row], 0] += rows[row, 0]
        totals[index[row], 1] += rows[row, 1]
    return totals


@kernel
def _shrink(
    counts: np.ndarray,
    totals: np.ndarray,
    cells: tuple[np.ndarray, ...],
    crowd: np.ndarray,
    edge: np.ndarray,
    pseudo_votes: float,
    by_habit: float,
) -> None:
    """Counts to shares, shrunk to the crowd's with the odds of a hit multiplied by `edge`."""
    annotator, true, answer, habit, row = cells
    chance = 1 / len(crowd)
    for cell in range(len(counts)):
        odds, hit = edge[annotator[cell]], true[cell] == answer[cell]
        for kind in range(2):
            usual = crowd[true[cell], true[cell], kind]
            scale = 1 / (1 + (odds - 1) * usual)
            like_crowd = crowd[true[cell], answer[cell], kind] * (odds if hit else 1.0) * scale
            knows = max(0.0, (usual * odds * scale - chance) / (1 - chance))
            like_self = knows * hit + (1 - knows) * habit[cell]
            expected = (1 - by_habit) * like_crowd + by_habit * like_self
            counts[cell, kind] += pseudo_votes * expected
            counts[cell, kind] /= totals[row[cell], kind]


def _posterior(
    starts: np.ndarray, label: np.ndarray, scores: np.ndarray, log_prior: np.ndarray
) -> np.ndarray:
    """A softmax over each item's states, in place. numpy's exp is the faster one."""
    _add_prior_and_shift(starts, label, scores, log_prior)
    _normalise_items(starts, np.exp(scores, out=scores))
    return scores


@kernel
def _add_prior_and_shift(
    starts: np.ndarray, label: np.ndarray, scores: np.ndarray, log_prior: np.ndarray
) -> None:
    for item in range(len(starts) - 1):
        highest = -1e300
        for candidate in range(starts[item], starts[item + 1]):
            for kind in range(2):
                scores[candidate, kind] += log_prior[label[candidate], kind]
                highest = max(highest, scores[candidate, kind])
        for candidate in range(starts[item], starts[item + 1]):
            for kind in range(2):
                scores[candidate, kind] = max(scores[candidate, kind] - highest, kernels.LEAST_LOG)


@kernel
def _normalise_items(starts: np.ndarray, beliefs: np.ndarray) -> None:
    for item in range(len(starts) - 1):
        total = 0.0
        for candidate in range(starts[item], starts[item + 1]):
            total += beliefs[candidate, 0] + beliefs[candidate, 1]
        for candidate in range(starts[item], starts[item + 1]):
            for kind in range(2):
                beliefs[candidate, kind] /= total
