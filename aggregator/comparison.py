"""Score methods on votes whose truth is known. The truth reaches the metrics, never a method."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from aggregator import METHODS, aggregate, formats, metrics
from aggregator.errors import InputError
from aggregator.inputs import load
from aggregator.methods import find_method
from aggregator.votes import Votes


@dataclass(frozen=True)
class Task:
    name: str
    votes: Votes
    truth: np.ndarray  # a class code an item: -1 if unscored, past the last class if never voted


@dataclass(frozen=True)
class Score:
    accuracy: float  # from 0 to 1; tied classes share the credit
    calibration_error: float
    consensus_loss: float
    entropy: float
    seconds: float
    by_iteration: list[float] = field(default_factory=list)  # accuracy, if it was asked for


class SignedRanks(NamedTuple):
    wins: int
    losses: int
    lead: int  # 1 if the first method's wins outrank its losses, -1 for the reverse, else 0
    p: float  # two-sided


@dataclass
class Comparison:
    """A method is named by its text, such as `cm:alpha=4`. Each maps a task's name to a value."""

    tasks: list[str]
    scores: dict[str, dict[str, Score]]
    refusals: dict[str, dict[str, str]]

    def mean(self, method: str, measure: str) -> float:
        values = [getattr(score, measure) for score in self.scores[method].values()]
        return float(np.mean(values)) if values else np.nan

    def test(self, first: str, second: str) -> SignedRanks:
        """Wilcoxon's test on the accuracy of two methods, over the tasks that both ran."""
        ours, theirs = self.scores[first], self.scores[second]
        return signed_ranks([ours[t].accuracy - theirs[t].accuracy for t in ours if t in theirs])


def load_tasks(folders: Iterable[str | Path], **options: Any) -> list[Task]:
    """Each folder is a task, or a folder of tasks. `options` say how to read the votes."""
    found: dict[Path, Path] = {}
    for folder in map(Path, folders):
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder.")
        inside = [folder] if _file(folder, "votes") else sorted(folder.iterdir())
        tasks = [path for path in inside if path.is_dir() and _file(path, "votes")]
        if not tasks:
            raise InputError(f"Neither {folder} nor any folder in it has a votes file (votes.csv).")
        found |= {path.resolve(): path for path in tasks}
    unique = len({path.name for path in found}) == len(found)
    return [
        load_task(given, name=path.name if unique else str(given), **options)
        for path, given in found.items()
    ]


def load_task(folder: str | Path, *, name: str = "", **options: Any) -> Task:
    """Read `votes.*` and `truth.*`, with `clusters.*` and `gold.*` if they are there."""
    files = {stem: _file(Path(folder), stem) for stem in ("votes", "truth", "clusters", "gold")}
    for stem in ("votes", "truth"):
        if not files[stem]:
            raise InputError(f"{folder} has no {stem} file ({stem}.csv).")
    reading = formats.ReadOptions(**options)
    votes, _ = load(files["votes"], files["clusters"], files["gold"], reading)
    decoding = formats.ReadOptions(encoding=reading.encoding)
    known = formats.read(str(files["truth"]), kind="gold", options=decoding, classes=votes.classes)
    codes = {label: code for code, label in enumerate(votes.classes)}
    rows = known.gold["item", "label"].rows()
    answers = {item: codes.get(label, len(codes)) for item, label in rows}
    truth = np.array([answers.get(item, -1) for item in votes.items], np.int32)
    truth[votes.gold >= 0] = -1  # a method is told these
    if not ((truth >= 0) & (truth < len(codes))).any():
        raise InputError(f"{files['truth']} shares no item and class with the votes.")
    return Task(name or Path(folder).resolve().name, votes, truth)


def score(task: Task, method: str, *, by_iteration: bool = False, **params: Any) -> Score:
    _warm_up(method)
    started = time.perf_counter()
    result = aggregate(task.votes, method, **params)
    seconds = time.perf_counter() - started
    curve: list[float] = []
    if by_iteration:  # a second run, so that scoring each iteration is not timed

        def observe(_: int, probabilities: np.ndarray) -> None:
            curve.append(metrics.accuracy(probabilities, task.truth))

        aggregate(task.votes, method, observe=observe, **params)
    return Score(
        metrics.accuracy(result.probabilities, task.truth),
        metrics.calibration_error(result.probabilities, task.truth),
        result.trace[-1].consensus_loss,
        result.trace[-1].entropy,
        seconds,
        curve,
    )


def compare(
    tasks: Sequence[Task], methods: Iterable[str] = METHODS, *, by_iteration: bool = False
) -> Comparison:
    """Score every method on every task. A method's refusal of a task is kept, not raised."""
    parsed = {text: parse_method(text) for text in methods}
    comparison = Comparison([task.name for task in tasks], {}, {})
    for text, (method, params) in parsed.items():
        scores, refusals = comparison.scores[text], comparison.refusals[text] = {}, {}
        for task in tasks:
            try:
                scores[task.name] = score(task, method, by_iteration=by_iteration, **params)
            except InputError as refusal:
                refusals[task.name] = str(refusal)
    return comparison


def parse_method(text: str) -> tuple[str, dict[str, Any]]:
    """`cm:alpha=4,iterations=10` as a method's name and its checked parameters."""
    name, _, settings = text.partition(":")
    given = dict(setting.partition("=")[::2] for setting in settings.split(",") if setting)
    return name, find_method(name).check(given)


def signed_ranks(differences: Sequence[float]) -> SignedRanks:
    """Wilcoxon's signed-rank test. Differences of zero are left out, as he proposed."""
    from scipy import stats

    gaps = np.round(differences, 12)  # so that equal gaps share a rank
    gaps = gaps[gaps != 0]
    if not len(gaps):
        return SignedRanks(0, 0, 0, 1.0)
    lead = np.sign(np.sign(gaps) @ stats.rankdata(np.abs(gaps)))
    p = float(stats.wilcoxon(gaps).pvalue)
    return SignedRanks(int((gaps > 0).sum()), int((gaps < 0).sum()), int(lead), p)


def _file(folder: Path, stem: str) -> Path | None:
    matches = sorted(path for path in folder.glob("*.*") if path.stem.lower() == stem)
    if len(matches) > 1:
        names = " and ".join(path.name for path in matches)
        raise InputError(f"{folder} holds both {names}. Keep one.")
    return matches[0] if matches else None


@cache
def _warm_up(method: str) -> None:
    """Keep a method's imports and compilation out of its first timing."""
    names, codes = ["a", "b"], [0, 1]
    columns = ("item", "annotator", "label", "cluster_item", "clustering", "cluster")
    tables: dict[str, Any] = dict.fromkeys(columns, codes)
    tables |= dict.fromkeys(("items", "annotators", "classes", "clusterings"), names)
    aggregate(Votes.from_codes(**tables), method, iterations=2)
