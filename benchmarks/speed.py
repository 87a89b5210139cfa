"""Time and memory of the crowd methods, from a pandas frame to labels, beside crowd-kit.

python -m benchmarks.speed [peer] [scale]

Votes are simulated. Each run has a process of its own, warmed up on a small frame. Times are CPU
seconds of all its threads, which other work on the machine disturbs least. Exits with 1 if a
target is missed, or cannot be checked because crowd-kit is missing.
"""

import resource
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from aggregator import aggregate
from aggregator.comparison_report import Table
from benchmarks.parts import run_parts

VOTES_AN_ITEM = 5
REPEATS = 3  # of runs shorter than a few seconds; the fastest counts
NO_PEER = "crowd-kit is not installed: pip install -r benchmarks/requirements.txt"


@dataclass(frozen=True)
class Crowd:
    votes: int = 1_000_000
    annotators: int = 2_000
    classes: int = 5
    text: bool = False  # keys and labels are text, not integers

    def __str__(self) -> str:
        size = f"{self.votes:,} votes, {self.annotators:,} annotators, {self.classes} classes"
        return size + ", text" * self.text

    def simulate(self) -> tuple[pd.DataFrame, np.ndarray]:
        """Shuffled votes, and each item's class. Annotators know 20% to 90%, and guess the rest."""
        random, items = np.random.default_rng(0), self.votes // VOTES_AN_ITEM
        truth = random.integers(self.classes, size=items)
        order = random.permutation(self.votes)
        item, turn = order // VOTES_AN_ITEM, order % VOTES_AN_ITEM
        first = random.integers(self.annotators, size=items)
        stride = random.integers(1, self.annotators // VOTES_AN_ITEM, size=items)
        worker = (first[item] + turn * stride[item]) % self.annotators
        knows = random.random(self.votes) < random.uniform(0.2, 0.9, self.annotators)[worker]
        label = np.where(knows, truth[item], random.integers(self.classes, size=self.votes))
        frame = pd.DataFrame({"task": item, "worker": worker, "label": label}, copy=False)
        return frame.astype(str) if self.text else frame, truth


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the whole process, with its libraries and the frame
    accuracy: float


Runner = Callable[[pd.DataFrame, str, dict[str, Any]], tuple[Any, Any]]


def ours(frame: pd.DataFrame, method: str, params: dict[str, Any]) -> tuple[Any, Any]:
    result = aggregate(frame, method, **params)
    return result.items, result.labels


def theirs(frame: pd.DataFrame, model: str, params: dict[str, Any]) -> tuple[Any, Any]:
    from crowdkit import aggregation

    warnings.simplefilter("ignore")
    labels = getattr(aggregation, model)(**params).fit_predict(frame)
    return labels.index, labels


def cost(runner: Runner, crowd: Crowd, name: str, params: dict[str, Any]) -> Cost:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_measure, runner, crowd, name, params).result()


def _measure(runner: Runner, crowd: Crowd, name: str, params: dict[str, Any]) -> Cost:
    runner(replace(crowd, votes=100, annotators=10).simulate()[0], name, params)
    frame, truth = crowd.simulate()
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < 5:
        started = time.process_time()
        items, labels = runner(frame, name, params)
        times.append(time.process_time() - started)
        right = truth[np.array(items, int)] == np.array(labels, int)
        del items, labels
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    return Cost(min(times), peak, 100 * right.mean())


def peer(_: Path) -> Iterator[str]:
    if not find_spec("crowdkit"):
        yield NO_PEER
        return
    twenty = ({"iterations": 20, "tol": 0}, {"n_iter": 20, "tol": -np.inf})
    small = Crowd(votes=20_000, annotators=200)
    races: list[tuple[Crowd, str, str, dict, dict, int]] = [
        (Crowd(), "dawid-skene", "DawidSkene", *twenty, 20),
        (Crowd(), "rcm", "DawidSkene", {}, {}, 2),
        (Crowd(text=True), "rcm", "DawidSkene", {}, {}, 2),
        (Crowd(), "one-coin", "OneCoinDawidSkene", {}, {}, 10),
        (small, "mace", "MACE", {}, {}, 10),
        (small, "glad", "GLAD", {}, {}, 10),
    ]
    rows = [["method", "votes", "ours", "crowd-kit", "times", "target", "accuracy", "theirs"]]
    for crowd, method, model, params, their_params, target in races:
        mine, other = cost(ours, crowd, method, params), cost(theirs, crowd, model, their_params)
        ratio = other.seconds / mine.seconds
        name = f"{method} / {model}" + ", 20 iterations" * bool(params)
        figures = [f"{mine.seconds:.3f} s", f"{other.seconds:.2f} s", f"{ratio:.1f}", str(target)]
        rows.append([name, str(crowd), *figures, f"{mine.accuracy:.1f}", f"{other.accuracy:.1f}"])
        if ratio < target:
            yield f"{name} is {ratio:.1f} times as fast, not {target}"
    print(Table("Beside crowd-kit", rows).text(), end="\n\n", flush=True)


def scale(_: Path) -> Iterator[str]:
    million, ten_million = Crowd(), Crowd(votes=10_000_000)
    shapes = [Crowd(classes=100), Crowd(annotators=100_000), Crowd(annotators=100_000, classes=100)]
    runs = [(crowd, "rcm") for crowd in (million, ten_million, *shapes)]
    runs += [(crowd, "dawid-skene") for crowd in (million, *shapes)]
    runs += [(million, method) for method in ("majority", "one-coin", "mace", "glad", "bwa")]
    costs = {(crowd, method): cost(ours, crowd, method, {}) for crowd, method in runs}
    rows = [["method", "votes", "time", "peak memory", "accuracy"]]
    for (crowd, method), (seconds, peak, accuracy) in costs.items():
        rows.append([method, str(crowd), f"{seconds:.2f} s", f"{peak:.0f} MB", f"{accuracy:.1f}"])
    print(Table("At the defaults", rows).text(), end="\n\n", flush=True)
    growth = costs[ten_million, "rcm"].seconds / costs[million, "rcm"].seconds
    print(f"Ten million votes take {growth:.1f} times as long as one million.")
    if growth > 12:
        yield "ten million votes take more than 12 times as long as one million"
    yield from (f"{m} on {c} passes 2 GB" for (c, m), run in costs.items() if run.megabytes > 2000)


if __name__ == "__main__":
    run_parts(__doc__, [peer, scale])
