"""The command line of a benchmark whose parts print figures and yield the targets they missed."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

Part = Callable[[Path], Iterator[str]]


def run_parts(description: str | None, parts: Sequence[Part], usual: int | None = None) -> None:
    """Run the parts named, else the first `usual` of them. Each is given the folder of data."""
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(named)}")
    shared = Path(os.environ.get("TALLYARD_SHARED", "../shared"))
    parser.add_argument("--data", type=Path, default=shared / "data")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(named):
        parser.error(f"no such part: {', '.join(unknown)}")
    chosen = [named[name] for name in arguments.parts] or parts[:usual]
    if missed := [miss for part in chosen for miss in part(arguments.data)]:
        sys.exit("Missed: " + "; ".join(missed))
