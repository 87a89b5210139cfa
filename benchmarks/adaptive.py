"""Accuracy against votes spent, on real votes: `python -m benchmarks.adaptive --data DIR`.

Each set keeps its items that have five votes or more, and needs 100 of them with a truth.
Spending is a share of five votes an item. The last line is JSON, with mean accuracies in percent.
"""

import argparse
import json
import os
from pathlib import Path

import numpy as np

from aggregator import InputError, Votes, adaptive, aggregate
from aggregator.comparison import Task, load_tasks
from aggregator.metrics import accuracy
from benchmarks.adaptive_plot import draw
from benchmarks.replay import Market, Replay

FIXED = 5
FEWEST_SCORED = 100
SHARES = (20, 30, 40, 50, 60, 80, 100)
TARGETS = (0.9, 0.95)
Figures = dict[str, float]


def well_voted(task: Task) -> Task:
    votes = task.votes
    kept = votes.vote_counts >= FIXED
    rows = kept[votes.item]
    narrowed = Votes.from_codes(
        items=[votes.items[code] for code in np.flatnonzero(kept).tolist()],
        annotators=votes.annotators,
        classes=votes.classes,
        item=(np.cumsum(kept) - 1)[votes.item[rows]],
        annotator=votes.annotator[rows],
        label=votes.label[rows],
    )
    return Task(task.name, narrowed, task.truth[kept])


def percent_right(market: Market, truth: np.ndarray, method: str = "rcm") -> float:
    return 100 * accuracy(aggregate(market.owned(), method).probabilities, truth)


def fixed_counts(task: Task, seed: int) -> Figures:
    market, figures = Market(task.votes, seed), {}
    for count in range(1, FIXED + 1):
        market.buy(np.arange(len(task.truth)))
        for method in ("majority", "rcm"):
            figures[f"{method}_{count}"] = percent_right(market, task.truth, method)
    return figures


def within_budgets(task: Task, seed: int, most: int) -> Figures:
    replay, figures = Replay(Market(task.votes, seed), adaptive.Rules(1, most=most)), {}
    for share in SHARES:
        replay.spend(FIXED * len(task.truth) * share // 100)
        figures[f"adaptive_{share}"] = percent_right(replay.market, task.truth)
    return figures


def to_targets(task: Task, seed: int, most: int) -> Figures:
    """Items that ran out of votes before reaching the target do not count as retired."""
    figures: Figures = {}
    for target in TARGETS:
        replay = Replay(Market(task.votes, seed), adaptive.Rules(target, most=most))
        labels = replay.finish()
        sure = adaptive.sure(replay.review()[1], replay.rules, labels)
        right = (labels == task.truth)[sure & (task.truth >= 0)]
        figures |= {
            f"right_{target}": 100 * right.mean() if len(right) else np.nan,
            f"retired_{target}": 100 * sure.mean(),
            f"votes_{target}": replay.market.bought.mean(),
        }
    return figures


def measure(task: Task, seed: int, most: int) -> Figures:
    return (
        fixed_counts(task, seed) | within_budgets(task, seed, most) | to_targets(task, seed, most)
    )


def mean(rows: list[Figures]) -> Figures:
    """Where no item retired there is no share of right ones, and that row is left out."""
    table = np.ma.masked_invalid([list(row.values()) for row in rows])
    return dict(zip(rows[0], table.mean(axis=0).filled(np.nan).tolist(), strict=True))


def main() -> None:
    shared = Path(os.environ.get("TALLYARD_SHARED", "../shared"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=shared, help="a folder of sets")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--most", type=int, default=adaptive.Rules.most, help="votes for an item")
    parser.add_argument("--plot", type=Path, help="write the chart to this SVG file")
    arguments = parser.parse_args()
    folders = (arguments.data / "data/crowd", arguments.data / "crowd")
    try:
        tasks = load_tasks([next(filter(Path.is_dir, folders), arguments.data)])
    except InputError as error:
        parser.error(str(error))
    tasks = [task for task in map(well_voted, tasks) if (task.truth >= 0).sum() >= FEWEST_SCORED]
    if not tasks:
        parser.error(f"no set has {FEWEST_SCORED} items with {FIXED} votes and a truth")

    columns = ["majority_5", "rcm_5", "adaptive_50", "adaptive_40"]
    columns += [f"{name}_{target}" for target in TARGETS for name in ("right", "retired", "votes")]
    print(f"{'set':10}", *columns)

    def show(name: str, row: Figures) -> None:
        print(f"{name:10}", *(f"{row[key]:{len(key)}.1f}" for key in columns), flush=True)

    sets = []
    for task in tasks:
        sets.append(mean([measure(task, seed, arguments.most) for seed in arguments.seeds]))
        show(task.name, sets[-1])
    overall = mean(sets)
    show("mean", overall)
    if arguments.plot:
        arguments.plot.write_text(draw(curves(overall), overall["majority_5"]))
    rounded = {name: round(value, 2) for name, value in overall.items() if np.isfinite(value)}
    print(json.dumps(rounded | {"sets": len(sets)}))


def curves(figures: Figures) -> dict[str, list[tuple[float, float]]]:
    counts = range(1, FIXED + 1)
    return {
        "Adaptive, rcm": [(FIXED * share / 100, figures[f"adaptive_{share}"]) for share in SHARES],
        "Fixed count, rcm": [(count, figures[f"rcm_{count}"]) for count in counts],
        "Fixed count, majority": [(count, figures[f"majority_{count}"]) for count in counts],
    }


if __name__ == "__main__":
    main()
