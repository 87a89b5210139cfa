"""Learn the annotators' reliabilities from all of a project's votes."""

from dataclasses import replace

import numpy as np

from aggregator.adaptive.beliefs import distribution, tally
from aggregator.adaptive.reliabilities import FIRST_SKILL, Reliabilities, weight
from aggregator.graph import renumber
from aggregator.votes import Votes

ITERATIONS = 10
PRIOR_ITEMS = 10  # imagined items of each class, which keep an early prior level
PRIOR_SHARE = 0.5  # how much of the prior counts while skill is learnt
SKILL_VOTES = 3  # an annotator's checked votes are pooled with this many at the crowd's skill
CROWD_VOTES = 20  # and the crowd's with this many at FIRST_SKILL
FEWEST_CHECKS = 10


def learn(votes: Votes, person: np.ndarray | None = None) -> Reliabilities:
    """`person` says for each annotator whether it is one; by default all are.

    Skill is learnt only from checked votes: those on an item with a gold label or another
    person's vote. A vote that stands alone would only confirm itself.
    """
    annotators, classes = len(votes.annotators), len(votes.classes)
    person = np.append(np.ones(annotators, bool) if person is None else person, True)
    by_person = person[votes.annotator]
    others = np.bincount(votes.item, by_person, len(votes.items))[votes.item] - by_person
    checked = (others > 0) | (votes.gold[votes.item] >= 0)
    cast = np.bincount(votes.annotator, minlength=annotators + 1)
    checks = np.bincount(votes.annotator[checked], minlength=annotators + 1)
    keys, answer = renumber(votes.annotator.astype(np.int64) * classes + votes.label)
    # The prior stays at the vote shares. Estimated again, it feeds on itself when votes are few.
    shares = np.bincount(votes.label, 1 / votes.vote_counts[votes.item], classes) + PRIOR_ITEMS
    untested = Reliabilities(
        prior=shares / shares.sum(),
        skill=np.full(annotators + 1, FIRST_SKILL),
        # The more votes rest on an estimate, the more checks it takes.
        known=checks >= np.maximum(FEWEST_CHECKS, 2 * np.sqrt(cast)),
        person=person,
        cast=cast,
        answer_keys=np.append(keys, np.iinfo(np.int64).max),
        answer_counts=np.append(np.bincount(answer), 0),
    )
    return replace(untested, skill=_skill(votes, checked, checks, untested))


def _skill(
    votes: Votes, checked: np.ndarray, checks: np.ndarray, start: Reliabilities
) -> np.ndarray:
    """Expectation-maximisation, over the items that have a checked vote."""
    items = np.flatnonzero(np.bincount(votes.item[checked], minlength=len(votes.items)))
    rows = np.isin(votes.item, items)
    item, annotator, label = votes.item[rows], votes.annotator[rows], votes.label[rows]
    gold, checked = votes.gold[item], checked[rows]
    item = items.searchsorted(item)
    guess = start.guesses(annotator, label)
    # Doubtful items get checked most, and the prior would blame their first voters for that.
    log_prior = PRIOR_SHARE * np.log(start.prior)
    skill = start.skill
    for _ in range(ITERATIONS):
        weights = weight(skill[annotator], guess)
        scores = log_prior + tally((len(items), len(log_prior)), item, label, weights)
        right = np.where(gold < 0, distribution(scores)[item, label], gold == label)
        knew = checked * right * -np.expm1(-weights)  # right, and not by a lucky guess
        crowd = (knew.sum() + CROWD_VOTES * FIRST_SKILL) / (checks.sum() + CROWD_VOTES)
        pooled = np.bincount(annotator, knew, len(skill)) + SKILL_VOTES * crowd
        skill = pooled / (checks + SKILL_VOTES)
    return skill
