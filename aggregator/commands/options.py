"""What the commands share: the reading options, and where results and reports go."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from dataclasses import asdict, fields
from pathlib import Path

import polars as pl

from aggregator import Result, aggregate
from aggregator.errors import InputError
from aggregator.exports import csv_chunks, jsonl_chunks
from aggregator.formats import ReadOptions
from aggregator.methods import DEFAULT_METHOD, METHODS, find_method


def add_reading_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading the votes").add_argument
    add("--question", metavar="NAME", help="the question to read, where there are several")
    for role, what in (("item", "items"), ("worker", "annotators"), ("label", "labels")):
        add(f"--{role}", metavar="COLUMN", help=f"the column of {what}, by name or number")
    add("--missing", action="append", default=[], metavar="TEXT", help="a mark that means no vote")
    add("--layout", choices=("long", "wide"), help="one row a vote, or one column an annotator")
    add("--no-header", action="store_true", help="the first row is data")
    add("--encoding", metavar="NAME", help="such as cp1251; by default it is detected")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--model-votes", action="store_true", help="keep the predictions inside an export")
    add("--classifier", metavar="NAME", help="the file holds this model's predictions")
    add("--prefix", action="store_true", help="put each file's name before its keys and names")


def reading_options(arguments: Namespace) -> ReadOptions:
    names = [each.name for each in fields(ReadOptions) if each.name in arguments]  # not the site's
    return ReadOptions(**{name: getattr(arguments, name) for name in names})


def add_run_options(parser: ArgumentParser) -> None:
    """The inputs and the method of one aggregation, which `run_method` then runs."""
    add = parser.add_argument
    add("votes", nargs="+", metavar="VOTES", help="one or more files of votes")
    add("--clusters", metavar="FILE", help="clusterings of the items: item,clustering,cluster")
    add("--gold", metavar="FILE", help="labels that are known: item,label")
    methods = f"{', '.join(METHODS)} (default: {DEFAULT_METHOD})"
    add("--method", default=DEFAULT_METHOD, metavar="NAME", help=methods)
    add("--param", action="append", default=[], metavar="K=V", help="a parameter of the method")
    add_reading_options(parser)


def run_method(arguments: Namespace) -> Result:
    protect_inputs(arguments.output, *arguments.votes, arguments.clusters, arguments.gold)
    params = find_method(arguments.method).check(dict(map(_parameter, arguments.param)))
    keywords = asdict(reading_options(arguments)) | params
    return aggregate(
        arguments.votes, arguments.method, arguments.clusters, arguments.gold, **keywords
    )


def _parameter(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--param takes NAME=VALUE, such as iterations=50, not {text!r}")
    return name.strip(), value.strip()


def add_output_option(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="instead of standard output")


def add_table_options(parser: ArgumentParser) -> None:
    add_output_option(parser)
    parser.add_argument("--excel", action="store_true", help="mark the CSV as UTF-8 for Excel")


def protect_inputs(output: str | None, *inputs: str | None) -> None:
    if output and Path(output).is_file():
        for path in filter(None, inputs):
            if Path(path).exists() and Path(path).samefile(output):
                raise InputError(f"{output}: the output would overwrite this input")


def write_table(frame: pl.DataFrame, arguments: Namespace) -> None:
    """As CSV, or as JSON Lines to a file that is named so."""
    frames = frame.iter_slices(200_000)
    as_json = (arguments.output or "").lower().endswith((".jsonl", ".ndjson"))
    chunks = jsonl_chunks(frames) if as_json else csv_chunks(frames, excel=arguments.excel)
    write_output(chunks, arguments.output)


def write_output(chunks: Iterable[bytes], path: str | None) -> None:
    try:
        if path in (None, "-"):
            sys.stdout.buffer.writelines(chunks)
            sys.stdout.buffer.flush()
        else:
            with Path(str(path)).open("wb") as file:
                file.writelines(chunks)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would fail again on its last flush.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except OSError as error:
        name = path or "standard output"
        raise InputError(f"{name}: cannot be written ({error.strerror})") from None


def tell(lines: Iterable[str]) -> None:
    for line in lines:
        print(line, file=sys.stderr)
