"""How many more votes the open items will take, found by playing a sample of them to the end."""

import numpy as np

from aggregator.adaptive.beliefs import Beliefs, believe
from aggregator.adaptive.policy import Rules, retired
from aggregator.adaptive.reliabilities import Reliabilities

SAMPLE = 1000
MOST_ROUNDS = 30  # an item still open by then is taken to run to its limit


def votes_needed(beliefs: Beliefs, rules: Rules, reliabilities: Reliabilities) -> int:
    """The votes that these open items are expected to take, from people like those so far."""
    items = len(beliefs.numbers)
    if not items:
        return 0
    random = np.random.default_rng(0)
    playing = beliefs.take(np.resize(random.permutation(items), SAMPLE))
    truth = np.log(playing.probabilities + 1e-300) + random.gumbel(size=playing.evidence.shape)
    truth = truth.argmax(axis=1)
    activity = reliabilities.cast * reliabilities.person
    activity[-1] = 1  # the stranger, who is all that a new project has
    spent = 0
    for _ in range(MOST_ROUNDS):
        voter = random.choice(len(activity), len(truth), p=activity / activity.sum())
        guess = random.choice(len(beliefs.prior), len(truth), p=beliefs.prior)
        label = np.where(random.random(len(truth)) < reliabilities.skill[voter], truth, guess)
        playing += believe(reliabilities, playing.numbers, np.arange(len(truth)), voter, label)
        spent += len(truth)
        still_open = np.flatnonzero(~retired(playing, rules))
        playing, truth = playing.take(still_open), truth[still_open]
    return round((spent + (rules.most - playing.paid).sum()) * items / SAMPLE)
