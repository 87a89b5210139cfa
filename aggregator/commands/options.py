"""What the commands share: the reading options, and where results and reports go."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

import polars as pl

from aggregator.errors import InputError
from aggregator.exports import csv_chunks, jsonl_chunks
from aggregator.formats import ReadOptions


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
    return ReadOptions(**{each.name: getattr(arguments, each.name) for each in fields(ReadOptions)})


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
