"""How well the dashboard's flags and estimates match the truth.

python -m benchmarks.annotators [flags] [estimates]

Exits with 1 if the flags miss their target in a crowd that is not marked as hard.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from aggregator import Votes, aggregate, metrics
from aggregator.comparison import load_tasks
from aggregator.statistics import measure
from benchmarks.parts import run_parts

BEHAVIOURS = ("random", "constant", "inverted")
CROWDS: list[dict[str, Any]] = [
    {"classes": 2, "per_item": 5, "accuracy": (0.75, 0.95)},
    {"classes": 3, "per_item": 5, "accuracy": (0.65, 0.95)},
    {"classes": 4, "per_item": 3, "accuracy": (0.6, 0.9)},
    {"classes": 10, "per_item": 5, "accuracy": (0.5, 0.9)},
]
HARD_CROWDS: list[dict[str, Any]] = [
    {"classes": 2, "per_item": 3, "accuracy": (0.75, 0.95)},
    {"classes": 2, "per_item": 5, "accuracy": (0.6, 0.95)},
]


def votes_of(item: Any, annotator: Any, label: Any, classes: int = 0, **rest: Any) -> Votes:
    """Each item, annotator and class is named by its code."""

    def names(count: int) -> list[str]:
        return [str(number) for number in range(count)]

    return Votes.from_codes(
        items=names(max(item) + 1),
        annotators=names(max(annotator) + 1),
        classes=names(classes or max(label) + 1),
        item=item,
        annotator=annotator,
        label=label,
        **rest,
    )


def planted(
    seed: int,
    *,
    classes: int = 3,
    per_item: int = 5,
    accuracy: tuple[float, float] = (0.65, 0.95),
    spam: Sequence[str] = BEHAVIOURS,
    each: int = 50,
) -> tuple[Votes, np.ndarray, np.ndarray]:
    """About 100 simulated annotators with `each` votes apiece; the first 20 are spammers.

    Returns the votes, the items' true classes, and each annotator's behaviour.
    """
    random = np.random.default_rng(seed)
    people = 100 // per_item * per_item  # so that no one meets an item twice
    who = np.concatenate([random.permutation(people) for _ in range(each)])
    item = np.arange(len(who)) // per_item
    truth = random.integers(classes, size=item[-1] + 1)
    behaviour = np.array([spam[n % len(spam)] if spam and n < 20 else "" for n in range(people)])
    wrong = (truth[item] + random.integers(1, classes, len(who))) % classes
    honest = np.where(
        random.random(len(who)) < random.uniform(*accuracy, people)[who], truth[item], wrong
    )
    spammed = [random.integers(classes, size=len(who)), who % classes, wrong]
    label = np.select([behaviour[who] == kind for kind in BEHAVIOURS], spammed, honest)
    return votes_of(item, who, label, classes), truth, behaviour


def flagged_shares(seeds: range, **crowd: Any) -> tuple[float, float]:
    """Of the spammers, and of the honest."""
    flagged, spammer = [], []
    for seed in seeds:
        votes, _, behaviour = planted(seed, **crowd)
        flagged += (measure(aggregate(votes)).annotators["flags"].list.len() > 0).to_list()
        spammer += (behaviour != "").tolist()
    return np.average(flagged, weights=spammer), np.average(
        flagged, weights=np.logical_not(spammer)
    )


def flags(data: Path) -> Iterator[str]:
    print("crowd: spammers and honest flagged, among mixed spammers; among random ones alone")
    for crowd in CROWDS + HARD_CROWDS:
        shares = [
            flagged_shares(range(100, 150), spam=spam, **crowd) for spam in (BEHAVIOURS, ["random"])
        ]
        print(crowd, "; ".join(f"{caught:.1%} and {wronged:.1%}" for caught, wronged in shares))
        if crowd in CROWDS and any(caught < 0.95 or wronged > 0.02 for caught, wronged in shares):
            yield f"95% and 2% in {crowd}"


def estimates(data: Path) -> Iterator[str]:
    """Annotators count if 20 of their votes can be scored."""
    rows = []
    for task in load_tasks([data / "crowd"]):
        result = aggregate(task.votes)
        statistics = measure(result)
        answers, truth = statistics.answers, task.truth[statistics.answers.item]
        real = pl.col("real")
        errors = (
            statistics.annotators.with_columns(
                real=answers.mean(answers.label == truth, truth >= 0)
            )
            .filter(answers.total(truth >= 0) >= 20)
            .select(
                accuracy_error=(pl.col("accuracy") - real).abs().mean(),
                agreement_error=(pl.col("agreement") - real).abs().mean(),
                in_interval=real.is_between("accuracy_low", "accuracy_high").mean(),
                expected_wrong=1 - result.confidence[task.truth >= 0].mean(),
                really_wrong=1 - metrics.accuracy(result.probabilities, task.truth),
            )
        )
        rows.append(errors.with_columns(set=pl.lit(task.name)))
    table = pl.concat(rows)
    print(pl.concat([table, table.mean()]).write_csv(float_precision=3, null_value="mean"))
    yield from ()


if __name__ == "__main__":
    run_parts(__doc__, [flags, estimates])
