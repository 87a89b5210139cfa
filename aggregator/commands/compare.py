"""Score methods on folders of votes whose truth is known."""

import argparse
import sys
from dataclasses import asdict
from pathlib import Path

from aggregator.commands.options import add_reading_options, reading_options, tell, write_output
from aggregator.comparison import compare, load_tasks, parse_method
from aggregator.comparison_report import MEASURES, as_html, as_text
from aggregator.errors import InputError
from aggregator.methods import METHODS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        nargs="+",
        metavar="FOLDER",
        help="holds votes.csv, truth.csv and perhaps clusters.csv and gold.csv; or such folders",
    )
    parser.add_argument(
        "--method",
        "--methods",
        nargs="+",
        action="extend",
        metavar="NAME[:K=V,...]",
        help=f"the methods to score; by default all: {', '.join(METHODS)}",
    )
    parser.add_argument(
        "--by-task",
        nargs="+",
        choices=MEASURES,
        default=["accuracy"],
        help="the measures to print task by task (default: accuracy)",
    )
    parser.add_argument(
        "--report", type=Path, metavar="FILE", help="write an HTML page with accuracy by iteration"
    )
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> None:
    methods, report = arguments.method or list(METHODS), arguments.report
    for method in methods:  # mistakes show before the long part
        parse_method(method)
    if report and not report.parent.is_dir():
        raise InputError(f"Cannot write {report}: there is no folder {report.parent}.")
    tasks = load_tasks(arguments.folders, **asdict(reading_options(arguments)))
    comparison = compare(tasks, methods, by_iteration=bool(report))
    sys.stdout.write(as_text(comparison, arguments.by_task))
    if not any(comparison.scores.values()):
        raise InputError("No method ran on any task.")
    if report:
        write_output([as_html(comparison).encode()], str(report))
        tell([f"Wrote {report}"])
