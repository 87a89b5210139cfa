"""Measure agreement, each annotator's reliability, and which classes get confused."""

from argparse import ArgumentParser, Namespace

import orjson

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
    statistics = measure(result, order=arguments.order)
    figures = report.figures(result, statistics)
    as_json = arguments.json or (arguments.output or "").lower().endswith(".json")
    text = orjson.dumps(figures) if as_json else "\n".join(report.lines(figures)).encode()
    options.write_output([text, b"\n"], arguments.output)
    options.tell(result.report.lines() if result.report else ())
