"""Simulated annotators, each of whom knows the true class or else guesses evenly."""

import numpy as np

from aggregator import Votes, adaptive


def simulated(skills, items=300, classes=3, seed=0):
    """Everyone votes on every item. Returns the votes and the truth."""
    random = np.random.default_rng(seed)
    truth = random.integers(classes, size=items)
    knew = random.random((items, len(skills))) < skills
    answers = np.where(knew, truth[:, None], random.integers(classes, size=knew.shape))
    rows = [(*place, label) for place, label in np.ndenumerate(answers)]
    return votes_of(rows, items, len(skills), classes), truth


def votes_of(rows, items, annotators, classes, gold=None):
    item, annotator, label = np.array(rows, int).reshape(-1, 3).T
    return Votes.from_codes(
        items=[f"i{code}" for code in range(items)],
        annotators=[f"w{code}" for code in range(annotators)],
        classes=[f"c{code}" for code in range(classes)],
        item=item,
        annotator=annotator,
        label=label,
        gold=gold,
    )


def beliefs_from(learnt, *items, first=1):
    """Each item is a list of (annotator, label). They are numbered from `first`."""
    rows = [(place, *vote) for place, votes in enumerate(items) for vote in votes]
    numbers = first + np.arange(len(items))
    return adaptive.believe(learnt, numbers, *np.array(rows, int).reshape(-1, 3).T)
