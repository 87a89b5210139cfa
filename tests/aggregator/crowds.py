"""Simulated annotators and clusterings with a known truth."""

import numpy as np


def crowd(items=60, classes=3, skills=(0.9, 0.85, 0.8, 0.6, 0.0), per_item=None, seed=0):
    """(item, worker, label) triples and the truth. Past their skill, annotators guess."""
    random = np.random.default_rng(seed)
    truth = {
        f"i{item}": f"c{code}" for item, code in enumerate(random.integers(classes, size=items))
    }
    votes = []
    for item, true in truth.items():
        for worker in random.permutation(len(skills))[:per_item]:
            knows = random.random() < skills[worker]
            votes.append((item, f"w{worker}", true if knows else f"c{random.integers(classes)}"))
    return votes, truth


def clusterings(truth, count=2, purity=0.9, seed=0):
    """(item, clustering, cluster) triples that follow the truth as often as `purity` says."""
    random = np.random.default_rng(seed)
    classes = sorted(set(truth.values()))
    return [
        (item, f"k{number}", f"near {true if random.random() < purity else random.choice(classes)}")
        for number in range(count)
        for item, true in truth.items()
    ]


def share_right(result, truth):
    labels = dict(zip(result.items, result.labels, strict=True))
    return np.mean([labels[item] == true for item, true in truth.items()])


def by_item(result):
    """Probabilities with rows sorted by item, so that two runs compare."""
    return result.probabilities[np.argsort(result.items)]
