"""Measure agreement, each annotator's reliability, and which classes get confused."""

from argparse import ArgumentParser, Namespace

import orjson
import polars as pl

from aggregator import Result, formats
from aggregator.commands import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_run_options(parser)
    add = parser.add_argument
    add(
        "--order",
        nargs="+",
        metavar="CLASS",
        help="ordered classes, lowest first: adds ordinal alpha",
    )
    add("--json", action="store_true", help="every figure, as one JSON object")
    options.add_output_option(parser)


def run(arguments: Namespace) -> None:
    from aggregator.statistics import measure, report

    result = options.run_method(arguments)
    statistics = measure(result, order=arguments.order, seconds=timings(arguments, result))
    figures = report.figures(result, statistics)
    as_json = arguments.json or (arguments.output or "").lower().endswith(".json")
    text = orjson.dumps(figures) if as_json else "\n".join(report.lines(figures)).encode()
    options.write_output([text, b"\n"], arguments.output)
    options.tell(result.report.lines() if result.report else ())


def timings(arguments: Namespace, result: Result) -> pl.DataFrame:
    votes = formats.read(arguments.votes, options=options.reading_options(arguments)).votes
    codes = pl.DataFrame({"worker": result.votes.annotators}).with_row_index("annotator")
    return votes.filter(kind="person").drop_nulls("seconds").join(codes, on="worker")
