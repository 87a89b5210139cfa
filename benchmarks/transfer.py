"""Imports and exports beside Label Studio Community: the same rows, over HTTP, in one run.

python -m benchmarks.transfer --label-studio ENV
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.label_studio import LabelStudio, annotation
from benchmarks.scale import CLASSES, download, seconds
from benchmarks.site import Site, as_csv

PEOPLE = ["simulated1", "simulated2", "simulated3"]


def text(item: int) -> str:
    return f"A made-up review with the number {item}"


def label(item: int, person: int) -> str:
    return CLASSES[(item + person // 2) % len(CLASSES)]


def items_file(count: int) -> bytes:
    return as_csv("item,text", ((item, text(item)) for item in range(count)))


def tallyard(folder: Path, items: int, voted: int) -> list[float]:
    votes = as_csv(
        "item,worker,label,text",
        ((i, name, label(i, p), text(i)) for i in range(voted) for p, name in enumerate(PEOPLE)),
    )
    data = items_file(items)
    with Site(folder) as site:
        owner = site.client("owner", admin=True)
        warm, first, second = (owner.create_project(CLASSES) for _ in range(3))
        owner.upload(warm, "items", items_file(10))
        return [
            seconds(lambda: owner.upload(first, "items", data)),
            seconds(lambda: owner.upload(second, "votes", votes)),
            seconds(lambda: download(owner, f"{second}/votes.csv")),
        ]


def label_studio(environment: Path, folder: Path, items: int, voted: int) -> list[float]:
    tasks = [
        {
            "data": {"text": text(item)},
            # The owner is its first account.
            "annotations": [annotation(label(item, p)) | {"completed_by": p + 2} for p in range(3)],
        }
        for item in range(voted)
    ]
    data, votes = items_file(items), json.dumps(tasks).encode()
    with LabelStudio(environment, folder) as studio:
        studio.tokens(PEOPLE)
        owner = studio.owner
        warm, first, second = (owner.create_project(CLASSES) for _ in range(3))
        owner.import_file(warm, items_file(10))
        return [
            seconds(lambda: owner.import_file(first, data)),
            seconds(lambda: owner.import_file(second, votes, "votes.json")),
            seconds(lambda: owner.export(second)),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--label-studio", type=Path, required=True, metavar="ENV")
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--votes", type=int, default=30_000)
    given = parser.parse_args()
    sizes = given.items, given.votes // len(PEOPLE)
    with TemporaryDirectory() as folder:
        ours = tallyard(Path(folder) / "ours", *sizes)
        theirs = label_studio(given.label_studio, Path(folder) / "theirs", *sizes)
    votes = f"{given.votes:,} votes"
    steps = [f"import {given.items:,} items", f"import {votes}", f"export {votes}"]
    print("| seconds | Tallyard | Label Studio | times as fast |")
    for step, our, their in zip(steps, ours, theirs, strict=True):
        print(f"| {step} | {our:.2f} | {their:.1f} | {their / our:.0f} |")


if __name__ == "__main__":
    main()
