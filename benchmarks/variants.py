"""Harder copies of a task, and simulated crowds, for the accuracy benchmark."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from aggregator import Votes
from aggregator.comparison import Task

# classes, annotators, votes an item
SIMULATED = ((2, 30, 3), (2, 30, 5), (5, 50, 3), (5, 200, 5), (20, 30, 3), (100, 30, 4))


def draws(
    tasks: Sequence[Task], change: Callable[[Task, Generator], Task], count: int
) -> list[list[Task]]:
    random = np.random.default_rng(0)
    return [[change(task, random) for _ in range(count)] for task in tasks]


def three_votes(task: Task, random: Generator) -> Task:
    return _thinned(task, np.full(len(task.truth), 3), random)


def uneven_votes(task: Task, random: Generator) -> Task:
    return _thinned(task, random.integers(1, 4, len(task.truth)), random)


def thirty_items(task: Task, random: Generator) -> Task:
    most = np.zeros(len(task.truth), int)
    most[random.choice(np.flatnonzero(task.truth >= 0), 30, replace=False)] = 3
    return _thinned(task, most, random)


def random_clustering(task: Task, random: Generator) -> Task:
    item = np.arange(len(task.truth), dtype=np.int32)
    cluster = random.integers(len(task.votes.classes), size=len(item), dtype=np.int32)
    votes = replace(
        task.votes, clusterings=["random"], cluster_item=item, clustering=0 * item, cluster=cluster
    )
    return replace(task, votes=votes)


def some_gold(task: Task, random: Generator) -> Task:
    """A tenth of the truth is given to the method, and is no longer scored."""
    told = (random.random(len(task.truth)) < 0.1) & (task.truth < len(task.votes.classes))
    votes = replace(task.votes, gold=np.where(told, task.truth, -1).astype(np.int32))
    return replace(task, votes=votes, truth=np.where(told, -1, task.truth))


def simulated(items: int = 2_000) -> Iterator[Task]:
    """Careful annotators, careless ones and spammers, who all err independently."""
    random = np.random.default_rng(0)
    for classes, annotators, each in SIMULATED:
        truth = random.integers(classes, size=items)
        skill = random.choice([0.88, 0.55, 0], annotators, p=[0.45, 0.35, 0.2])
        item = np.arange(items).repeat(each)
        annotator = random.random((items, annotators)).argsort()[:, :each].ravel()
        knows = random.random(len(item)) < skill[annotator]
        votes = Votes.from_codes(
            items=list(map(str, range(items))),
            annotators=list(map(str, range(annotators))),
            classes=list(map(str, range(classes))),
            item=item,
            annotator=annotator,
            label=np.where(knows, truth[item], random.integers(classes, size=len(item))),
        )
        yield Task(f"{classes} classes, {each} votes", votes, truth)


def _thinned(task: Task, most: np.ndarray, random: Generator) -> Task:
    """Keep at most most[i] of item i's votes, chosen at random."""
    votes = task.votes
    shuffled = np.argsort(votes.item + random.random(len(votes.item)))
    turn = np.arange(len(shuffled)) - np.searchsorted(votes.item, votes.item)
    kept = np.sort(shuffled[turn < most[votes.item]])
    votes = replace(
        votes, item=votes.item[kept], annotator=votes.annotator[kept], label=votes.label[kept]
    )
    return replace(task, votes=votes, truth=np.where(most > 0, task.truth, -1))
