"""Measures of a table of probabilities, items by classes.

`truth` holds one class code an item, and -1 where the item is not scored. A true class that the
table lacks may have any code past its last column.
"""

import numpy as np

TIE = 1e-9  # closer than this, probabilities differ only by the order of additions


def top_classes(probabilities: np.ndarray) -> np.ndarray:
    """True for each item's most probable class, and for any tied with it."""
    return probabilities >= probabilities.max(axis=1, keepdims=True) - TIE


def margins(probabilities: np.ndarray) -> np.ndarray:
    """The top probability minus the runner-up's."""
    if probabilities.shape[1] == 1:
        return probabilities[:, 0].copy()
    ranked = np.partition(probabilities, -2, axis=1)
    gaps = ranked[:, -1] - ranked[:, -2]
    return np.where(gaps > TIE, gaps, 0.0)


def credit(probabilities: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """For each scored item, 1 if it is right and 0 if wrong. Tied classes share the credit."""
    scored = truth >= 0
    top = top_classes(probabilities[scored])
    true = truth[scored, None] == np.arange(top.shape[1])
    return (top & true).sum(axis=1) / top.sum(axis=1)


def accuracy(probabilities: np.ndarray, truth: np.ndarray) -> float:
    """The mean credit, from 0 to 1."""
    return float(credit(probabilities, truth).mean())


def calibration_error(probabilities: np.ndarray, truth: np.ndarray, bins: int = 10) -> float:
    """The gap between confidence and accuracy in equal bins of confidence, weighted by size."""
    confidence = probabilities[truth >= 0].max(axis=1)
    bin_ = np.minimum(confidence * bins, bins - 1).astype(int)
    gaps = np.bincount(bin_, confidence - credit(probabilities, truth))
    return float(np.abs(gaps).sum() / len(confidence))


def entropy(probabilities: np.ndarray) -> float:
    """The mean entropy of an item, in nats."""
    logs = np.maximum(probabilities, 1e-30, dtype=np.float32)
    np.log(logs, out=logs)
    return max(0.0, -float(np.einsum("ij,ij->", probabilities, logs)) / len(probabilities))
