"""The `tallyard` command. Commands that work on files alone start without Django."""

import argparse
import os
import sys
from importlib import import_module
from pathlib import Path

from aggregator.errors import InputError

FILE_COMMANDS = {
    "aggregate": "aggregator.commands.aggregate",
    "convert": "aggregator.commands.convert",
    "report": "aggregator.commands.report",
    "compare": "aggregator.commands.compare",
    "site": "annotations.federation.site",
    "coordinate": "annotations.federation.coordinate",
}
USAGE = """\
usage: {program} COMMAND [options]

The web application
  serve       start the web server and its workers
  worker      start workers alone
  token       print a new API token
  password    print a link that sets an account's password
  backup      save the whole site to one file
  restore     fill an empty site from a backup

Files, with no database
  aggregate   turn votes into one label per item
  convert     turn any supported export into item,worker,label
  report      measure agreement and judge each annotator
  compare     score methods on votes with a known truth
  site        hold one party's votes in an aggregation across sites
  coordinate  run an aggregation across sites

`{program} COMMAND --help` explains one. Django's own commands work too."""


def main() -> None:
    program = Path(sys.argv[0]).name
    name, *arguments = sys.argv[1:] or ["help"]
    if name == "help" and arguments:
        name, arguments = arguments[0], ["--help"]
    try:
        if name in ("help", "--help", "-h"):
            print(USAGE.format(program=program))
        elif name in FILE_COMMANDS:
            run_file_command(program, name, arguments)
        else:
            from django.core.management import execute_from_command_line

            os.environ["DJANGO_SETTINGS_MODULE"] = "annotations.site.settings"
            execute_from_command_line([sys.argv[0], name, *arguments])
    except InputError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def run_file_command(program: str, name: str, arguments: list[str]) -> None:
    command = import_module(FILE_COMMANDS[name])
    parser = argparse.ArgumentParser(prog=f"{program} {name}", description=command.__doc__)
    command.add_arguments(parser)
    command.run(parser.parse_args(arguments))
