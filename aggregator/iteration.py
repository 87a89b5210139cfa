"""The one loop that drives every method.

A method is a generator, `estimates(votes, *, own parameters)`, that yields an `Estimate` for each
iteration. The loop stops it. A method that ends by itself, as after one yield, has converged.
Every item that it gets has at least one group, and every annotator a vote.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from aggregator import kernels
from aggregator.graph import Graph
from aggregator.metrics import entropy
from aggregator.result import Step

SMALL_TABLE = 4_000_000  # cells of groups by classes


class Estimate(NamedTuple):
    probabilities: np.ndarray  # items by classes; the method must not change it afterwards
    weights: np.ndarray | None = None  # one a group; None weighs all alike
    group_sums: np.ndarray | None = None  # AᵀU, if at hand: it spares the trace a pass


class Outcome(NamedTuple):
    estimate: Estimate
    trace: list[Step]
    converged: bool


def iterate(
    estimates: Iterator[Estimate],
    graph: Graph,
    *,
    iterations: int,
    tol: float,
    on_step: Callable[[int, np.ndarray], None],
) -> Outcome:
    """Draw estimates until less than `tol` of the probability moves, or `iterations` are done."""
    trace: list[Step] = []
    previous = None
    for iteration, estimate in enumerate(estimates, 1):
        current = np.ascontiguousarray(estimate.probabilities, float)
        if previous is None:
            previous = np.full_like(current, 1 / current.shape[1])
        change = kernels.movement(previous, current)
        loss = consensus_loss(graph, current, estimate.group_sums)
        trace.append(Step(iteration, change, loss, entropy(current)))
        on_step(iteration, current)
        if iteration > 1 and change < tol:
            break
        if iteration == iterations:
            return Outcome(estimate, trace, converged=False)
        previous = current
    return Outcome(estimate, trace, converged=True)


def consensus_loss(
    graph: Graph, probabilities: np.ndarray, group_sums: np.ndarray | None = None
) -> float:
    """The mean of ‖u_i − q_j‖² over the graph's edges, where q_j is the mean of group j's items."""
    if group_sums is None and len(graph.model) * probabilities.shape[1] > SMALL_TABLE:
        groups = kernels.squared_group_sums(*graph.members, probabilities)
    else:
        sums = kernels.collect(graph, probabilities) if group_sums is None else group_sums
        groups = kernels.weighted_squares(sums, 1 / graph.sizes)
    items = kernels.weighted_squares(probabilities, graph.degrees.astype(float))
    return max(0.0, items - groups) / len(graph.group)
