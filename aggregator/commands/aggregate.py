"""Turn votes into one label per item, with its confidence and margin."""

from argparse import ArgumentParser, Namespace
from collections import Counter

from aggregator import Result
from aggregator.commands import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_run_options(parser)
    parser.add_argument(
        "--probabilities", action="store_true", help="add a p_<class> column for each class"
    )
    options.add_table_options(parser)


def run(arguments: Namespace) -> None:
    result = options.run_method(arguments)
    options.write_table(result.to_frame(arguments.probabilities), arguments)
    options.tell([*(result.report.lines() if result.report else ()), *_summary(result)])


def _summary(result: Result) -> list[str]:
    ending = "converged" if result.converged else "stopped before converging"
    statuses = "; ".join(f"{name}: {n:,}" for name, n in Counter(result.statuses).most_common())
    return [
        f"Method: {result.method}, {ending}; iterations: {len(result.trace)}",
        f"Items: {len(result.items):,} ({statuses})",
    ]
