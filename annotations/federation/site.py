"""Hold one party's votes in an aggregation across sites, and write the labels of its items.

Set TALLYARD_SITE_SECRET to the same random text at every site, and not at the coordinator, to
keep the coordinator from guessing item keys.
"""

import argparse
import os
from pathlib import Path

from aggregator import formats
from aggregator.commands import options
from aggregator.commands.options import tell
from aggregator.errors import InputError
from aggregator.federation import Holdings, Site
from aggregator.federation.messages import Message
from aggregator.result import Result
from annotations.federation.broker import TASK, add_broker_option, connect, queue, site_name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", type=site_name, help="what the coordinator calls this site")
    parser.add_argument("votes", nargs="*", help="none, if it only has clusterings")
    parser.add_argument("--clusters", metavar="FILE", help="item,clustering,cluster")
    parser.add_argument(
        "--own-items",
        action="store_true",
        help="no other site holds these items: send nothing that concerns a single item",
    )
    parser.add_argument("--probabilities", action="store_true", help="add a column for each class")
    parser.add_argument("-o", "--output", metavar="FILE", help="default: NAME-labels.csv")
    parser.add_argument("--excel", action="store_true", help="mark the CSV as UTF-8 for Excel")
    add_broker_option(parser)
    options.add_reading_options(parser)


def run(arguments: argparse.Namespace) -> None:
    name = arguments.name
    output = arguments.output = arguments.output or f"{name}-labels.csv"
    options.protect_inputs(output, *arguments.votes, arguments.clusters)
    if not Path(output).parent.is_dir() or Path(output).is_dir():
        raise InputError(f"Cannot write {output}: name a file in a folder that exists.")
    holdings = _read(arguments)

    def deliver(result: Result) -> None:
        options.write_table(result.to_frame(arguments.probabilities), arguments)
        tell([f"Wrote {len(result.items):,} items to {output}"])

    site, app = Site(holdings, deliver), connect(arguments.broker)

    @app.task(name=TASK, shared=False)
    def answer(message: Message) -> Message:
        if message["ask"] == "join":
            shared = len(message["body"]["items"])
            tell([f"Joining a job. The coordinator asks for the counts of {shared:,} items."])
        return site.answer(message)

    tell([f"Site {name} holds {len(holdings.votes.items):,} items. Stop it with Ctrl-C."])
    alone = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
    # One process, because it keeps a job's state between messages.
    app.Worker(hostname=name, queues=[queue(name)], pool="solo", quiet=True, **alone).start()


def _read(arguments: argparse.Namespace) -> Holdings:
    if not arguments.votes and not arguments.clusters:
        raise InputError("Give the site a file of votes, or --clusters, or both.")
    votes = clusters = None
    if arguments.votes:
        reading = formats.read(arguments.votes, options=options.reading_options(arguments))
        tell(reading.report.lines())
        if reading.items["numbered"].any() and not arguments.own_items:
            raise InputError(
                "The items are keyed by row number, which other sites would mistake for theirs. "
                "Name the key's column with --item, or pass --own-items."
            )
        votes, clusters = reading.votes, reading.clusters
    if arguments.clusters:
        decoding = formats.ReadOptions(encoding=arguments.encoding)
        clusters = formats.read(arguments.clusters, kind="clusters", options=decoding).clusters
    secret = os.environ.get("TALLYARD_SITE_SECRET", "")
    return Holdings(votes, clusters, secret=secret, own_items=arguments.own_items)
