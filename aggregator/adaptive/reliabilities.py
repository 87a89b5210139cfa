"""How far each annotator can be trusted.

An annotator knows the true class with probability `skill`, and otherwise guesses, favouring the
answers that they favour in general. This is the model of MACE (Hovy et al. 2013). It has one
unknown for each annotator, so it can be learnt from two votes an item, and a vote adds evidence
to the class that it names and to no other.
"""

from dataclasses import dataclass

import numpy as np

STRANGER = -1  # the code of a person who has cast no vote yet
FIRST_SKILL = 0.6  # what a crowd is taken to have until its votes overlap
HABIT_VOTES = 8  # an annotator's own answers are pooled with this many of the crowd's


@dataclass(frozen=True, eq=False)
class Reliabilities:
    """Arrays over annotators end with one more entry, which stands for any stranger."""

    prior: np.ndarray  # each class's share of the items
    skill: np.ndarray
    known: np.ndarray  # whether enough of their votes were checked to trust one that stands alone
    person: np.ndarray  # a model's votes are free, and cannot check another model's
    cast: np.ndarray  # how many votes they have cast
    # Only the answers that were given: annotator * classes + class, ascending, and their counts.
    # A last key past all others keeps every search in bounds.
    answer_keys: np.ndarray
    answer_counts: np.ndarray

    def guesses(self, annotator: np.ndarray, label: np.ndarray) -> np.ndarray:
        """The chance that the annotator, when guessing, gives this label. Shapes broadcast."""
        keys = np.multiply(annotator, len(self.prior), dtype=np.int64) + label
        place = self.answer_keys.searchsorted(keys)
        own = self.answer_counts[place] * (self.answer_keys[place] == keys)
        return (own + HABIT_VOTES * self.prior[label]) / (self.cast[annotator] + HABIT_VOTES)

    def weights(self, annotator: np.ndarray, label: np.ndarray) -> np.ndarray:
        """What each vote adds to the log odds of the class that it names."""
        return weight(self.skill[annotator], self.guesses(annotator, label))


def weight(skill: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """log P(label | it is true) - log P(label | it is not)."""
    return np.log1p(skill / ((1 - skill) * guess))
