"""Turn many noisy votes into one label per item.

result = aggregator.aggregate("votes.csv")
result.to_frame()
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from aggregator.errors import InputError
from aggregator.methods import DEFAULT_METHOD, METHODS, find_method
from aggregator.result import Result, Step
from aggregator.scope import Scope
from aggregator.votes import Votes

__all__ = ["METHODS", "InputError", "Result", "Step", "Votes", "aggregate", "warm_up"]

MOST_PROBABILITIES = 500_000_000  # 4 GB a table, and a run holds about three


def aggregate(
    votes: Any,
    method: str = DEFAULT_METHOD,
    clusters: Any = None,
    gold: Any = None,
    *,
    progress: Callable[[int, int], None] | None = None,
    observe: Callable[[int, np.ndarray], None] | None = None,
    **params: Any,
) -> Result:
    """Find each item's label and class probabilities.

    votes: one or more paths, a pandas or polars frame, (item, worker, label) triples, or `Votes`.
    clusters: a path, a frame, or (item, clustering, cluster) triples.
    gold: a path, a frame, (item, label) pairs, or a mapping from item to label.
    progress: called after each iteration with its number and the most that may run.
    observe: called after each iteration with its number and its probabilities.
    params: the method's parameters, and the fields of `formats.ReadOptions`.
    """
    from aggregator.iteration import iterate

    chosen = find_method(method)
    origin = None
    if not isinstance(votes, Votes) or clusters is not None or gold is not None:
        from aggregator.inputs import load, take_read_options

        options = take_read_options(params)
        chosen.check(params)  # before a large file is read
        votes, origin = load(votes, clusters, gold, options)
    params = chosen.check(params)
    if not len(votes.item):
        raise InputError("There are no votes to aggregate.")
    if len(votes.items) * len(votes.classes) > MOST_PROBABILITIES:
        raise InputError(
            f"{len(votes.items):,} items by {len(votes.classes):,} classes is past the limit of "
            f"{MOST_PROBABILITIES:,} probabilities. Aggregate the items in parts."
        )
    scope = Scope(votes, with_clusterings=chosen.uses_clusterings or chosen.needs_clusterings)
    if chosen.needs_clusterings and not scope.votes.clusterings:
        raise InputError(f"{chosen.name} needs at least one clustering of the voted items.")

    def on_step(iteration: int, probabilities: np.ndarray) -> None:
        if progress:
            progress(iteration, params["iterations"])
        if observe:
            observe(iteration, scope.probabilities(probabilities))

    estimate, trace, converged = iterate(
        chosen.start(scope.votes, params),
        scope.votes.graph,
        iterations=params["iterations"],
        tol=params["tol"],
        on_step=on_step,
    )
    probabilities = scope.probabilities(estimate.probabilities)
    return Result(
        chosen.name, params, converged, votes, probabilities, trace, origin, scope, estimate.weights
    )


def warm_up() -> None:
    """Compile the default method's kernels, or load them from disk, ahead of the first real run."""
    names = ["a", "b"]
    codes: dict[str, Any] = {"item": [0, 0, 1], "annotator": [0, 1, 0], "label": [0, 1, 1]}
    aggregate(Votes.from_codes(items=names, annotators=names, classes=names, **codes))
