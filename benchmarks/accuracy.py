"""Accuracy and calibration of the crowd methods on votes whose truth is known.

python -m benchmarks.accuracy [methods] [default] [ablation] [constants] [peer]

With no part named, the first two run. `peer` scores crowd-kit, which takes over ten minutes.
Exits with 1 if a target is missed.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from aggregator import METHODS, aggregate, metrics
from aggregator.comparison import Task, compare, load_task, load_tasks, score
from aggregator.comparison_report import Table, as_text
from aggregator.methods.ensembles import ENSEMBLE_METHODS
from benchmarks import variants
from benchmarks.parts import run_parts

CROWD_METHODS = [name for name in METHODS if name not in {m.name for m in ENSEMBLE_METHODS}]
TEXT = ("news", "cora")
PEERS = {
    "dawid-skene": "DawidSkene",
    "one-coin": "OneCoinDawidSkene",
    "mace": "MACE",
    "glad": "GLAD",
}
# Each part of the default is switched off through a parameter, or a constant of one of its modules.
ABLATIONS: dict[str, dict[str, float]] = {
    "the default": {},
    "no hard and clear items": {"confusions.CLEAR_SLOPE": 0},
    "no anchor": {"confusions.ANCHOR": 0},
    "no shrinkage": {"alpha": 0.01},
    "no habits in the prior": {"confusions.HABIT": 0},
    "no class separation": {"eta": 0},
    "no weighted vote": {"pooling.VOTE_WEIGHT": 0},
    "no measured dependence": {"pooling.DEPENDENCE_COST": 0},
    "no tempering": {"pooling.DEPENDENCE_COST": 0, "pooling.FEW_VOTES": 0, "pooling.SHARPNESS": 1},
}
RANGES = {
    "alpha": (2, 8),
    "eta": (0, 0.15),
    "confusions.CLEAR_SHARE": (0.55, 0.75),
    "confusions.CLEAR_SLOPE": (5, 14),
    "confusions.ANCHOR": (0.03, 0.25),
    "confusions.HABIT": (0.2, 0.8),
    "pooling.VOTE_WEIGHT": (0.4, 1.4),
    "pooling.SHARPNESS": (0.4, 0.8),
    "pooling.DEPENDENCE_COST": (5, 16),
}
SETTINGS_DRAWN = 60

Cases = Sequence[Sequence[Task]]  # for each set, its draws


def figures(cases: Cases, method: str = "rcm", **params: Any) -> np.ndarray:
    """One row a set: accuracy in percent and calibration error, as means over its draws."""
    scores = ([score(task, method, **params) for task in draws] for draws in cases)
    return np.array(
        [np.mean([(100 * s.accuracy, s.calibration_error) for s in row], axis=0) for row in scores]
    )


def with_settings(cases: Cases, settings: dict[str, float]) -> np.ndarray:
    with ExitStack() as patches:
        for name in filter(lambda name: "." in name, settings):
            patches.enter_context(patch(f"aggregator.methods.rcm.{name}", float(settings[name])))
        return figures(cases, "rcm", **{n: value for n, value in settings.items() if "." not in n})


def after_review(task: Task) -> float:
    """Accuracy in percent once the tenth of scored items with the lowest margins is set right."""
    result = aggregate(task.votes)
    credit = metrics.credit(result.probabilities, task.truth)
    credit[np.argsort(result.margins[task.truth >= 0], kind="stable")[: len(credit) // 10]] = 1
    return 100 * credit.mean()


def methods(data: Path) -> Iterator[str]:
    """Each part prints its figures and yields the targets that it missed."""
    comparison = compare(load_tasks([data / "crowd"]), CROWD_METHODS)
    print(as_text(comparison))
    if abs(100 * comparison.mean("rcm-paper", "accuracy") - 76.73) > 0.3:
        yield "rcm-paper is more than 0.3 from its baseline"


def default(data: Path) -> Iterator[str]:
    crowd, ensembles = load_tasks([data / "crowd"]), load_tasks([data / "ensembles"])
    text = [task for task in ensembles if task.name.startswith(TEXT)]
    conditions: dict[str, Cases] = {
        "all votes": [[task] for task in crowd],
        "3 votes an item": variants.draws(crowd, variants.three_votes, 5),
        "1 to 3 votes an item": variants.draws(crowd, variants.uneven_votes, 5),
        "30 items of 3 votes": variants.draws(crowd, variants.thirty_items, 100),
        "a random clustering": variants.draws(crowd, variants.random_clustering, 3),
        "gold on a tenth": variants.draws(crowd, variants.some_gold, 5),
        "reviews": [[load_task(data / "reviews")]],
        "text ensembles": [[task] for task in text],
        "other ensembles": [[task] for task in ensembles if not task.name.startswith(TEXT)],
        "simulated crowds": [[task] for task in variants.simulated()],
    }
    rows = [["", "rcm", "majority", "dawid-skene", "worst set v majority", "calibration error"]]
    mean, lead, worst, error = {}, {}, {}, {}
    for name, cases in conditions.items():
        ours, plain, peer = (figures(cases, m) for m in ("rcm", "majority", "dawid-skene"))
        gaps = ours[:, 0] - plain[:, 0]
        (mean[name], error[name]), lead[name], worst[name] = ours.mean(0), gaps.mean(), gaps.min()
        means = (f"{table[:, 0].mean():.2f}" for table in (ours, plain, peer))
        rows.append([name, *means, f"{worst[name]:+.2f}", f"{error[name]:.3f}"])
    print(Table("The default", rows).text(), end="\n\n")
    reviewed = np.mean([after_review(task) for task in crowd])
    print(f"With the lowest tenth of margins reviewed: {reviewed:.2f}", end="\n\n")
    targets = {
        "mean accuracy of 84.5": mean["all votes"] >= 84.5,
        "worst set within 1.5 of majority": worst["all votes"] >= -1.5,
        "calibration error of 0.06": error["all votes"] <= 0.06,
        "2 above majority on 3 votes": lead["3 votes an item"] >= 2,
        "level with majority on 30 items": lead["30 items of 3 votes"] >= 0,
        "a random clustering costs 0.3": mean["all votes"] - mean["a random clustering"] <= 0.3,
        "83 on reviews": mean["reviews"] >= 83,
        "85 on the text ensembles": mean["text ensembles"] >= 85,
        "83 on the other ensembles": mean["other ensembles"] >= 83,
        "90 after review": reviewed >= 90,
    }
    yield from (target for target, met in targets.items() if not met)


def ablation(data: Path) -> Iterator[str]:
    crowd = load_tasks([data / "crowd"])
    whole, thin = [[task] for task in crowd], variants.draws(crowd, variants.three_votes, 5)
    majority = figures(whole, "majority")[:, 0]
    rows = [["", "accuracy", "worst set v majority", "calibration error", "3 votes an item"]]
    for name, settings in ABLATIONS.items():
        accuracy, error = with_settings(whole, settings).T
        few = with_settings(thin, settings)[:, 0].mean()
        worst = (accuracy - majority).min()
        rows.append(
            [name, f"{accuracy.mean():.2f}", f"{worst:+.2f}", f"{error.mean():.3f}", f"{few:.2f}"]
        )
    print(Table("The default, with one part off", rows).text(), end="\n\n")
    yield from ()


def constants(data: Path) -> Iterator[str]:
    """Score each set with the random settings that did best on the sets unrelated to it."""
    crowd, random = load_tasks([data / "crowd"]), np.random.default_rng(0)
    drawn = (
        {name: random.uniform(*span) for name, span in RANGES.items()}
        for _ in range(SETTINGS_DRAWN)
    )
    tables = np.array([with_settings([[task] for task in crowd], settings) for settings in drawn])
    merit = tables[..., 0] - 50 * tables[..., 1]  # half a point of accuracy is worth 0.01 of error
    family = np.array(
        [task.name.partition("_")[0] for task in crowd]
    )  # zc_all shares zc_in's items
    best = [merit[:, family != name].mean(axis=1).argmax() for name in family]
    rows = [["", "accuracy", "calibration error"]]
    for name, (accuracy, error) in {
        "chosen without the set's family": tables[best, np.arange(len(crowd))].mean(axis=0),
        "median of the settings": np.median(tables.mean(axis=1), axis=0),
        "lowest": tables.mean(axis=1).min(axis=0),
        "highest": tables.mean(axis=1).max(axis=0),
    }.items():
        rows.append([name, f"{accuracy:.2f}", f"{error:.3f}"])
    print(Table(f"{SETTINGS_DRAWN} random settings of the constants", rows).text(), end="\n\n")
    yield from ()


def peer(data: Path) -> Iterator[str]:
    if not find_spec("crowdkit"):
        yield "crowd-kit is not installed: pip install -r benchmarks/requirements.txt"
        return
    crowd = load_tasks([data / "crowd"])
    rows = [["", "ours", "crowd-kit"]]
    for method, model in PEERS.items():
        ours = figures([[task] for task in crowd], method)[:, 0].mean()
        theirs = np.mean([_crowd_kit_accuracy(task, model) for task in crowd])
        rows.append([method, f"{ours:.2f}", f"{theirs:.2f}"])
        if ours < theirs - 0.5:
            yield f"{method} is within 0.5 of crowd-kit's"
    print(Table("Mean accuracy beside crowd-kit", rows).text(), end="\n\n")


def _crowd_kit_accuracy(task: Task, model: str) -> float:
    import pandas as pd
    from crowdkit import aggregation

    votes = task.votes
    frame = pd.DataFrame({"task": votes.item, "worker": votes.annotator, "label": votes.label})
    with warnings.catch_warnings(action="ignore"):
        table = getattr(aggregation, model)().fit_predict_proba(frame)
    table = table.reindex(index=range(len(votes.items)), columns=range(len(votes.classes)))
    return 100 * metrics.accuracy(table.fillna(0).to_numpy(), task.truth)


def main() -> None:
    run_parts(__doc__, [methods, default, ablation, constants, peer], usual=2)


if __name__ == "__main__":
    main()
