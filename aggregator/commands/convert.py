"""Turn any supported export or table into item,worker,label."""

from argparse import ArgumentParser, Namespace

from aggregator.commands import options
from aggregator.formats import read


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="one or more files of votes")
    options.add_table_options(parser)
    options.add_reading_options(parser)


def run(arguments: Namespace) -> None:
    options.protect_inputs(arguments.output, *arguments.files)
    reading = read(arguments.files, options=options.reading_options(arguments))
    votes = reading.votes.select("item", "worker", "label")
    options.write_table(votes, arguments)
    items, annotators, classes = (column.n_unique() for column in votes)
    counts = f"Votes: {votes.height:,}; items: {items:,}; annotators: {annotators:,}"
    options.tell([*reading.report.lines(), f"{counts}; classes: {classes:,}"])
