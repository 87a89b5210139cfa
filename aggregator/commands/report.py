"""Measure agreement, each annotator's reliability, and which classes get confused."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

import orjson
import polars as pl

from aggregator import Result, aggregate, formats
from aggregator.commands import options
from aggregator.commands.aggregate import _parameter
from aggregator.methods import DEFAULT_METHOD


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("votes", nargs="+", metavar="VOTES")
    add("--clusters", metavar="FILE")
    add("--gold", metavar="FILE")
    add("--method", default=DEFAULT_METHOD, metavar="NAME")
    add("--param", action="append", default=[], metavar="K=V")
    add(
        "--order",
        nargs="+",
        metavar="CLASS",
        help="ordered classes, lowest first: adds ordinal alpha",
    )
    add("--json", action="store_true", help="every figure, as one JSON object")
    options.add_output_option(parser)
    options.add_reading_options(parser)


def run(arguments: Namespace) -> None:
    from aggregator.statistics import measure, report

    result = run_method(arguments)
    statistics = measure(result, order=arguments.order, seconds=timings(arguments, result))
    figures = report.figures(result, statistics)
    as_json = arguments.json or (arguments.output or "").lower().endswith(".json")
    text = orjson.dumps(figures) if as_json else "\n".join(report.lines(figures)).encode()
    options.write_output([text, b"\n"], arguments.output)
    options.tell(result.report.lines() if result.report else ())


def run_method(arguments: Namespace) -> Result:
    options.protect_inputs(arguments.output, *arguments.votes, arguments.clusters, arguments.gold)
    reading = asdict(options.reading_options(arguments))
    given = {name: value for name, value in reading.items() if value}
    given |= dict(map(_parameter, arguments.param))
    votes = arguments.votes[0] if len(arguments.votes) == 1 else arguments.votes
    return aggregate(votes, arguments.method, arguments.clusters, arguments.gold, **given)


def timings(arguments: Namespace, result: Result) -> pl.DataFrame:
    votes = formats.read(arguments.votes, options=options.reading_options(arguments)).votes
    codes = pl.DataFrame({"worker": result.votes.annotators}).with_row_index("annotator")
    return votes.filter(kind="person").drop_nulls("seconds").join(codes, on="worker")
