"""Whom to rely on: one row for each person, classifier and clustering."""

import numpy as np
import polars as pl

from aggregator.result import Result
from aggregator.statistics.answers import Answers
from aggregator.statistics.flags import too_fast, voting_flags
from aggregator.statistics.leave_one_out import verdicts

Z = 1.96


def annotator_table(
    result: Result, answers: Answers, gold: np.ndarray, seconds: pl.DataFrame | None
) -> pl.DataFrame:
    """In the order of the models' codes. A figure that has nothing to go on is null."""
    votes, others = result.votes, verdicts(result, answers)
    names = pl.Series("name", [*votes.annotators, *votes.clusterings], pl.String)
    is_clustering = np.arange(answers.models) >= len(votes.annotators)
    everywhere, on_gold = np.ones(len(answers.item), bool), gold[answers.item] >= 0

    # The others err too, so agreeing with them understates accuracy. The posterior counts the
    # annotator's own word, and overstates it. The estimate lies between; its interval spans both.
    with_others = answers.mean(others.agrees, others.judged)
    posterior = answers.mean(others.right, others.judged)
    judged = answers.total(others.judged)

    flag = voting_flags(answers, others, _favourite_share(result, answers))
    flag[is_clustering & (flag != "")] = "random"
    timed, median_seconds = _timings(seconds, answers.models)
    fast = too_fast(median_seconds, timed, trusted=flag == "")
    columns = {
        "name": names,
        "votes": np.bincount(votes.graph.model, votes.graph.sizes, answers.models).astype(int),
        "agreement": answers.mean(result.label_codes[answers.item] == answers.label, everywhere),
        "agreement_with_others": with_others,
        "accuracy": (with_others + posterior) / 2,
        "accuracy_low": wilson(np.minimum(with_others, posterior), judged)[0],
        "accuracy_high": wilson(np.maximum(with_others, posterior), judged)[1],
        "gold_votes": answers.total(on_gold).astype(int),
        "gold_score": answers.mean(gold[answers.item] == answers.label, on_gold),
        "median_seconds": median_seconds,
    }
    flags = pl.concat_list(
        pl.Series(flag).replace("", None), pl.when(pl.Series(fast)).then(pl.lit("too fast"))
    )
    return pl.DataFrame(columns, nan_to_null=True).with_columns(flags=flags.list.drop_nulls())


def wilson(share: np.ndarray, count: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The 95% interval of a share that was seen in `count` trials."""
    centre = (share * count + Z**2 / 2) / (count + Z**2)
    reach = Z * np.sqrt(np.maximum(share * (1 - share), 0) * count + Z**2 / 4) / (count + Z**2)
    return np.clip(centre - reach, 0, share), np.clip(centre + reach, share, 1)


def _favourite_share(result: Result, answers: Answers) -> np.ndarray:
    graph, largest = result.votes.graph, np.zeros(answers.models, int)
    np.maximum.at(largest, graph.model, graph.sizes)
    return largest / np.maximum(answers.counts, 1)


def _timings(seconds: pl.DataFrame | None, models: int) -> tuple[np.ndarray, np.ndarray]:
    timed, medians = np.zeros(models, int), np.full(models, np.nan)
    if seconds is not None:
        usable = seconds.filter(pl.col("seconds").is_finite(), pl.col("seconds") >= 0)
        found = usable.group_by("annotator").agg(pl.len(), pl.col("seconds").median())
        codes = found["annotator"].to_numpy()
        timed[codes], medians[codes] = found["len"].to_numpy(), found["seconds"].to_numpy()
    return timed, medians.round(3)
