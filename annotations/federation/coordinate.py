"""Run bc3e across sites that keep their votes. Each site writes the labels of its own items."""

import argparse
from functools import partial

from aggregator.errors import InputError
from aggregator.federation import coordinate
from aggregator.methods import METHODS
from annotations.federation.broker import add_broker_option, connect, exchange, site_name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sites", nargs="+", type=site_name, metavar="NAME")
    parser.add_argument(
        "--param", action="append", default=[], metavar="K=V", help="a parameter of bc3e"
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=60,
        metavar="SECONDS",
        help="how long a site may take over one reply (default: 60)",
    )
    add_broker_option(parser)


def run(arguments: argparse.Namespace) -> None:
    params = METHODS["bc3e"].check(dict(text.partition("=")[::2] for text in arguments.param))
    if not 0 < arguments.timeout <= 86_400:
        raise InputError("--timeout must be above 0 seconds, and at most a day.")
    with connect(arguments.broker) as app:
        summary = coordinate(arguments.sites, partial(exchange, app, arguments.timeout), **params)
    ending = "Converged" if summary.converged else "Stopped at the limit"
    print(
        f"{ending} after {summary.iterations} rounds on {summary.items:,} items.\n"
        f"Classes: {', '.join(summary.classes)}\n"
        f"Held by several sites: {summary.shared_items:,} items, "
        f"{summary.shared_clusterings} clusterings.\n"
        "Each site has written the labels of its own items."
    )
