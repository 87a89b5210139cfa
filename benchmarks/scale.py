"""Time each step of the main job through the API, the command line and the library.

    python -m benchmarks.scale --votes 1000 1000000 10000000

The votes are simulated: five for each item, five classes, in shuffled order. Four people keep
voting in another project during each import.
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import numpy as np
import polars as pl

import aggregator
from benchmarks.site import Client, Site, as_csv

CLASSES = ["a", "b", "c", "d", "e"]
VOTERS = ["voter1", "voter2", "voter3", "voter4"]


def simulated_votes(count: int, batch: int) -> bytes:
    random = np.random.default_rng(batch)
    items, people = count // 5, max(20, count // 500)
    item = np.repeat(np.arange(items), 5)
    worker = (random.integers(people, size=items)[item] + np.tile(np.arange(5), items)) % people
    right = random.random(count) < random.uniform(0.3, 0.95, people)[worker]
    label = np.where(right, random.integers(5, size=items)[item], random.integers(5, size=count))
    votes = pl.DataFrame({"item": item, "worker": worker, "label": pl.Series(CLASSES)[label]})
    named = votes.with_columns(
        item=pl.format(f"b{batch}-{{}}", "item"), worker=pl.format("simulated{}", "worker")
    )
    return named.sample(fraction=1, shuffle=True, seed=batch).write_csv().encode()


def seconds(step: Callable[[], object]) -> float:
    started = time.perf_counter()
    step()
    return time.perf_counter() - started


def download(client: Client, path: str) -> int:
    return sum(map(len, client.request("GET", path, stream=True).iter_content(2**20)))


def peak_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


@contextmanager
def people_voting(voters: list[Client], project: int, waits: list[float]) -> Iterator[None]:
    enough = Event()

    def keep_voting(voter: Client) -> None:
        state = voter.post(f"{project}/next/")
        while not enough.wait(0.2):
            started = time.perf_counter()
            state = voter.post(f"{project}/votes/", item=state["item"]["key"], label="a")["next"]
            waits.append(time.perf_counter() - started)

    with ThreadPoolExecutor(len(voters)) as pool:
        voting = pool.map(keep_voting, voters)
        try:
            yield
        finally:
            enough.set()
        list(voting)


def through_the_site(site: Site, file: Path, count: int) -> dict[str, float]:
    owner = site.client("owner", admin=True)
    busy, project = owner.create_project(CLASSES), owner.create_project(CLASSES)
    owner.upload(busy, "items", as_csv("item,text", ((n, "text") for n in range(20_000))))
    voters = [Client(site.url, token) for token in site.tokens(VOTERS)]
    for name in VOTERS:
        owner.post(f"{busy}/members/", username=name)
    data, more = file.read_bytes(), simulated_votes(count, batch=2)
    waits: list[float] = []
    times = {}

    with people_voting(voters, busy, waits):
        times["import"] = seconds(lambda: owner.upload(project, "votes", data))
    times["aggregate"] = seconds(lambda: owner.aggregate(project))
    times["agreement"] = seconds(lambda: owner.get(f"{project}/agreement/"))
    before = peak_megabytes(site.process.pid)
    times["export labels"] = seconds(lambda: download(owner, f"{project}/export.csv"))
    times["export votes"] = seconds(lambda: download(owner, f"{project}/votes.csv"))
    for name in ("dataset.csv", "dataset.parquet"):
        times[f"export {name}"] = seconds(partial(download, owner, f"{project}/{name}"))
    times["exports' memory, MB"] = peak_megabytes(site.process.pid) - before
    times["backup"] = seconds(lambda: site.manage("backup", str(file.with_suffix(".zip"))))
    with people_voting(voters, busy, waits):
        times["the same file again"] = seconds(lambda: owner.upload(project, "votes", data))
        times["a second import"] = seconds(lambda: owner.upload(project, "votes", more))
    if waits:
        times["a vote meanwhile, p95"] = float(np.quantile(waits, 0.95))
        times["a vote meanwhile, worst"] = max(waits)
    site.stop()
    times["start serve again"] = seconds(site.start)
    return times


def measure(count: int) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        file = Path(folder) / "votes.csv"
        file.write_bytes(simulated_votes(count, batch=1))
        with Site(Path(folder)) as site:
            times = through_the_site(site, file, count)
        out = str(file.with_name("out"))
        for command in ("convert", "aggregate", "report"):
            arguments = [command, str(file), "-o", out]
            times[f"`{command}` command"] = seconds(partial(site.manage, *arguments))
        times["library, from the file"] = seconds(lambda: aggregator.aggregate(file).labels)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--votes", type=int, nargs="+", default=[1000, 1_000_000])
    sizes = parser.parse_args().votes
    aggregator.warm_up()
    columns = []
    for count in sizes:
        print(f"{count:,} votes", file=sys.stderr)
        columns.append(measure(count))
    print("| seconds |", " | ".join(f"{count:,} votes" for count in sizes), "|")
    for step in columns[-1]:
        print(f"| {step} |", " | ".join(f"{c.get(step, np.nan):.2f}" for c in columns), "|")


if __name__ == "__main__":
    main()
