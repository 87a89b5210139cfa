"""Turn votes into one label per item, with its confidence and margin."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import asdict
from typing import Any

from aggregator import Result, aggregate
from aggregator.commands import options
from aggregator.errors import InputError
from aggregator.methods import DEFAULT_METHOD, METHODS, find_method


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("votes", nargs="+", metavar="VOTES", help="one or more files of votes")
    add("--clusters", metavar="FILE", help="clusterings of the items: item,clustering,cluster")
    add("--gold", metavar="FILE", help="labels that are known: item,label")
    methods = f"{', '.join(METHODS)} (default: {DEFAULT_METHOD})"
    add("--method", default=DEFAULT_METHOD, metavar="NAME", help=methods)
    add("--param", action="append", default=[], metavar="K=V", help="a parameter of the method")
    add("--probabilities", action="store_true", help="add a p_<class> column for each class")
    options.add_table_options(parser)
    options.add_reading_options(parser)


def run(arguments: Namespace) -> None:
    options.protect_inputs(arguments.output, *arguments.votes, arguments.clusters, arguments.gold)
    params: dict[str, Any] = dict(map(_parameter, arguments.param))
    find_method(arguments.method).check(params)
    reading = asdict(options.reading_options(arguments))
    result = aggregate(
        arguments.votes[0] if len(arguments.votes) == 1 else arguments.votes,
        arguments.method,
        arguments.clusters,
        arguments.gold,
        **{name: value for name, value in reading.items() if value},
        **params,
    )
    options.write_table(result.to_frame(arguments.probabilities), arguments)
    options.tell([*(result.report.lines() if result.report else ()), *_summary(result)])


def _parameter(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--param takes NAME=VALUE, such as iterations=50, not {text!r}")
    return name.strip(), value.strip()


def _summary(result: Result) -> list[str]:
    ending = "converged" if result.converged else "stopped before converging"
    statuses = "; ".join(f"{name}: {n:,}" for name, n in Counter(result.statuses).most_common())
    return [
        f"Method: {result.method}, {ending}; iterations: {len(result.trace)}",
        f"Items: {len(result.items):,} ({statuses})",
    ]
