"""Who votes at random, always alike, against the truth, or too fast to have looked.

No fixed cut-off suits both an easy task and a hard one. So each annotator's votes are scored
under several levels of skill, the crowd shows how common each level is, and Bayes' rule gives the
probability that this annotator has no skill at all.
"""

import numpy as np

from aggregator.statistics.answers import Answers
from aggregator.statistics.leave_one_out import Verdicts

FLAGS = {
    "random": "Their votes say little or nothing about the items.",
    "constant": "They give nearly every item the same class, where others do not.",
    "inverted": "They are wrong more often than a guesser would be.",
    "too fast": "They take under a third of the crowd's usual time.",
}
FEWEST_VOTES = 10
SUSPICION = 0.3  # a flag only asks for a look, so a miss is worse than a false alarm
CONSTANT_SHARE = 0.9
FAST_SHARE = 1 / 3
# The share of votes that know the class; below zero, that avoid it.
LEVELS = np.array([-0.9, -0.5, 0, 0.25, 0.4, 0.55, 0.7, 0.85, 0.95])
START = np.array([0.02, 0.02, 0.16, 0.1, 0.14, 0.14, 0.14, 0.14, 0.14])
START_WEIGHT = 5  # annotators


def voting_flags(answers: Answers, verdicts: Verdicts, favourite: np.ndarray) -> np.ndarray:
    """For each model: random, constant, inverted or "". `favourite` is its top class's share."""
    judged = answers.total(verdicts.judged)
    enough = judged >= FEWEST_VOTES
    likelihood = _likelihoods(answers, verdicts)
    shares = _level_shares(likelihood[enough])
    joint = likelihood * shares / (likelihood @ shares)[:, None]
    inverted, guessing = joint[:, LEVELS < 0].sum(axis=1), joint[:, LEVELS == 0].sum(axis=1)
    # Bad company is no proof: their own votes must at least double the odds against them.
    usual = shares[LEVELS <= 0].sum()
    unskilled = inverted + guessing > max(SUSPICION, 2 * usual / (1 + usual))

    # One class may be right for all their items, so the others must often have chosen another.
    overruled = answers.total(verdicts.judged * (1 - verdicts.agrees))
    stubborn = (favourite > 0.98) & (overruled >= np.maximum(5, 0.1 * judged))
    constant = stubborn | (unskilled & (favourite >= CONSTANT_SHARE))
    rules = [~enough, constant, ~unskilled, inverted > 4 * guessing]
    return np.select(rules, ["", "constant", "", "inverted"], "random")


def too_fast(median_seconds: np.ndarray, timed: np.ndarray, trusted: np.ndarray) -> np.ndarray:
    """Against the median of the trusted annotators' medians."""
    enough = timed >= FEWEST_VOTES
    if not (enough & trusted).any():
        return np.zeros(len(timed), bool)
    return enough & (median_seconds < FAST_SHARE * np.median(median_seconds[enough & trusted]))


def _likelihoods(answers: Answers, verdicts: Verdicts) -> np.ndarray:
    """Models by levels, scaled so that each row's highest is 1."""
    # How much likelier a vote is, less one, if it knows or avoids the class than if it guesses.
    shift = ((verdicts.belief - verdicts.prior) * verdicts.judged).astype(np.float32)
    knows = shift / verdicts.prior.astype(np.float32)
    avoids = -shift / np.maximum(1 - verdicts.prior, 1e-6).astype(np.float32)
    logs = np.zeros((answers.models, len(LEVELS)))
    for column, level in enumerate(LEVELS.tolist()):
        if level:
            ratio = 1 + abs(level) * (knows if level > 0 else avoids)
            logs[:, column] = answers.total(np.log(ratio, out=ratio))
    return np.exp(logs - logs.max(axis=1, keepdims=True))


def _level_shares(likelihood: np.ndarray) -> np.ndarray:
    """How common each level is in this crowd, by EM."""
    shares = START
    for _ in range(30):
        counts = shares * ((1 / (likelihood @ shares)) @ likelihood) + START_WEIGHT * START
        shares = counts / counts.sum()
    return shares
