"""The ensemble methods' accuracy and growth, and what clusterings from content gain.

python -m benchmarks.ensembles [tables] [growth] [content]

Exits with 1 if a target is missed.
"""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits

from aggregator import Votes, aggregate, formats
from aggregator.clusterings import from_texts, from_vectors
from aggregator.comparison import Task, compare, load_task, load_tasks, score
from aggregator.comparison_report import Table, as_text
from aggregator.methods.ensembles import ENSEMBLE_METHODS
from benchmarks.parts import run_parts

ENSEMBLES = [method.name for method in ENSEMBLE_METHODS]
FREE_BC3E = "bc3e:min_variance=0.001,max_drift=8"
REGULARISED = ["rcm-paper", "rcm-paper:regulariser=F", "rcm-paper:regulariser=E"]
SIZES = (10_000, 30_000, 100_000)
MOST_GROWTH = 20  # for ten times the items; quadratic growth would be 100
DRAWS = 10


def tables(data: Path) -> Iterator[str]:
    """Each part prints its figures and yields the targets that it missed."""
    tasks = load_tasks([data / "ensembles"])
    methods = ["majority", "rcm", "cm", *REGULARISED, *ENSEMBLES, FREE_BC3E]
    text = compare([task for task in tasks if task.name.startswith(("news", "cora"))], methods)
    others = compare([task for task in tasks if task.name not in text.tasks], methods)
    print(f"TEXT TASKS\n{as_text(text)}\nOTHER TASKS\n{as_text(others)}")
    for method in ENSEMBLES:
        target = 0.8 if method in ("bc3e", "c3e") else 0.6
        if text.mean(method, "accuracy") < target:
            yield f"{method} is under {target:.0%} on the text tasks"


def growth(data: Path) -> Iterator[str]:
    jobs = [planted(size) for size in SIZES]
    rows = [["method", *(f"{size:,} items" for size in SIZES)]]
    for method in ENSEMBLES:
        if method != "ecmc":
            aggregate(planted(100), method)  # imports and compilation
            costs = [cost(partial(aggregate, votes, method, tol=0)) for votes in jobs]
            rows.append([method, *(f"{seconds:.2f} s, {peak:.0f} MB" for seconds, peak in costs)])
            if max(np.divide(costs[-1], costs[0])) > MOST_GROWTH:
                yield f"{method} grows faster than linearly"
    title = "CPU time and peak allocation: 5 classes, 3 votes and 3 clusters an item, tol=0"
    print(Table(title, rows).text(), end="\n\n")


def content(data: Path) -> Iterator[str]:
    pixels, digits = load_digits(return_X_y=True)
    found = from_vectors(pixels, classes=10)
    tasks = [Task("digits", simulated(digits, seed), digits) for seed in range(DRAWS)]
    yield from gains("Digits, simulated annotators", tasks, found)

    reviews = load_task(data / "reviews")
    items = formats.read(data / "reviews" / "items.csv", kind="items").items
    text_of = dict(zip(items["item"], items["content"].str.json_path_match("$.text"), strict=True))
    texts = [text_of[item] for item in reviews.votes.items]
    yield from gains("Reviews, real votes", [reviews] * DRAWS, from_texts(texts, classes=3))

    random = np.random.default_rng(0)
    rows = [["items", "two reviews each", "384 numbers each"]]
    for size in (30_000, 300_000):
        written = [f"{texts[a]} {texts[b]}" for a, b in random.integers(len(texts), size=(size, 2))]
        vectors = random.standard_normal((size, 384), np.float32)
        builds = partial(from_texts, written, classes=5), partial(from_vectors, vectors, classes=5)
        rows.append([f"{size:,}", *(f"{cpu_seconds(build):.1f} s" for build in builds)])
    print(Table("CPU time to build the clusterings", rows).text(), end="\n\n")


def gains(title: str, tasks: list[Task], found: dict[str, np.ndarray]) -> Iterator[str]:
    """The default method with and without the clusterings, when only some items have votes."""
    rows = [
        ["voted", "voted: alone", "with clusters", "inferred", "confidence", "calibration error"]
    ]
    for share in (0.05, 0.2):
        draws = [gain(task, found, share, seed) for seed, task in enumerate(tasks)]
        alone, helped, inferred, confidence, error = np.mean(draws, axis=0)
        percents = (f"{100 * figure:.1f}" for figure in (alone, helped, inferred, confidence))
        rows.append([f"{share:.0%}", *percents, f"{error:.3f}"])
        if helped < alone - 0.01 or error > 0.15:
            yield f"{title}, {share:.0%} voted: the clusterings mislead"
    print(Table(f"{title}: accuracy %, mean of {len(tasks)} draws", rows).text(), end="\n\n")


def gain(task: Task, found: dict[str, np.ndarray], share: float, seed: int) -> list[float]:
    votes = task.votes
    voted = np.random.default_rng([seed, 1]).permutation(len(votes.items)) < share * len(
        votes.items
    )
    kept = voted[votes.item]
    thin = replace(
        votes, item=votes.item[kept], annotator=votes.annotator[kept], label=votes.label[kept]
    )
    joined = with_clusterings(thin, found)
    alone, helped = (
        score(Task("", v, np.where(voted, task.truth, -1)), "rcm") for v in (thin, joined)
    )
    inferred = score(Task("", joined, np.where(voted, -1, task.truth)), "rcm")
    confidence = aggregate(joined).confidence[~voted].mean()
    return [
        alone.accuracy,
        helped.accuracy,
        inferred.accuracy,
        confidence,
        inferred.calibration_error,
    ]


def simulated(truth: np.ndarray, seed: int) -> Votes:
    """Three votes an item, from eight annotators who know 50% to 95% of them and else guess."""
    random, classes = np.random.default_rng(seed), truth.max() + 1
    item = np.repeat(np.arange(len(truth)), 3)
    annotator = random.random((len(truth), 8)).argsort(axis=1)[:, :3].ravel()
    knows = random.random(len(item)) < np.linspace(0.5, 0.95, 8)[annotator]
    return Votes.from_codes(
        items=[str(number) for number in range(len(truth))],
        annotators=list("abcdefgh"),
        classes=[str(code) for code in range(classes)],
        item=item,
        annotator=annotator,
        label=np.where(knows, truth[item], random.integers(classes, size=len(item))),
    )


def with_clusterings(votes: Votes, found: dict[str, np.ndarray]) -> Votes:
    codes = np.column_stack(list(found.values())).astype(np.int32)
    item, clustering = np.array(np.nonzero(codes >= 0), np.int32)
    members = {"cluster_item": item, "clustering": clustering, "cluster": codes[item, clustering]}
    return replace(votes, clusterings=list(found), **members)


def planted(size: int) -> Votes:
    """Simulated votes, and 5, 10 and 20 clusters that place a fifth of the items at random."""
    random = np.random.default_rng(1)
    truth = random.integers(5, size=size)
    found = {}
    for parts in (1, 2, 4):
        seen_as = np.where(random.random(size) < 0.8, truth, random.integers(5, size=size))
        found[str(parts)] = seen_as * parts + random.integers(parts, size=size)
    return with_clusterings(simulated(truth, seed=0), found)


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def cost(work: Callable[[], object]) -> tuple[float, float]:
    """CPU seconds, and the megabytes at the peak of a second, traced run."""
    seconds = cpu_seconds(work)
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return seconds, peak / 1e6


if __name__ == "__main__":
    run_parts(__doc__, [tables, growth, content])
