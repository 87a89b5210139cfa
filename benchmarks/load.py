"""Votes a second over HTTP, with simulated annotators who answer as fast as they can.

    python -m benchmarks.load [--adaptive] [--label-studio ENV]

Each annotator has one connection and waits for each reply. A vote's time covers all that it takes
to save it and get the next item. The cases take turns, and each line is the median round.
"""

import argparse
import csv
import http.client
import io
import json
import os
import random
import socket
import statistics
import tempfile
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from benchmarks.label_studio import LabelStudio, annotation
from benchmarks.site import Client, Site, as_csv

CLASSES = ["positive", "neutral", "negative"]
VOTES_PER_ITEM = 3
ACCURACY = 0.85


class Annotator:
    """Uses http.client, since requests would take as much of the machine as the server does."""

    def __init__(self, port: int, token: str, project: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self.connection.connect()
        self.connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        self.api = f"/api/projects/{project}/"
        self.dice = random.Random(token)

    def call(self, method: str, path: str, body: Any = None) -> tuple[int, Any]:
        self.connection.request(method, path, body and json.dumps(body).encode(), self.headers)
        reply = self.connection.getresponse()
        text = reply.read()
        return reply.status, json.loads(text) if reply.status < 300 else text

    def post(self, path: str, **body: Any) -> Any:
        status, reply = self.call("POST", self.api + path, body or None)
        if status != 200:
            raise RuntimeError(f"{status} {reply[:300]}")
        return reply

    def answer(self, key: str) -> str:
        truth = CLASSES[zlib.crc32(key.encode()) % len(CLASSES)]
        return truth if self.dice.random() < ACCURACY else self.dice.choice(CLASSES)


Steps = Callable[[Annotator], Iterator[bool]]  # yields whether each step saved a vote


def in_tallyard(annotator: Annotator, ask_each_time: bool = False) -> Iterator[bool]:
    offer = annotator.post("next/")
    while offer["state"] in ("item", "wait"):
        if item := offer["item"]:
            key = item["key"]
            offer = annotator.post("votes/", item=key, label=annotator.answer(key))["next"]
        else:
            time.sleep(0.01)
        if ask_each_time or not item:
            offer = annotator.post("next/")
        yield bool(item)


def asking_each_time(annotator: Annotator) -> Iterator[bool]:
    return in_tallyard(annotator, ask_each_time=True)


def in_label_studio(annotator: Annotator) -> Iterator[bool]:
    while (found := annotator.call("GET", f"{annotator.api}next/"))[0] != 404:
        status, task = found
        if status == 200:
            vote = annotation(annotator.answer(str(task["id"])))
            status, _ = annotator.call("POST", f"/api/tasks/{task['id']}/annotations/", vote)
        yield status == 201


@dataclass
class Measure:
    votes_a_second: float
    median_ms: float
    p95_ms: float
    server_cpu_ms: float  # a vote, in the web server's process
    votes: int
    overfilled: int = 0  # items


def race(server: Any, tokens: list[str], project: int, steps: Steps, seconds: float) -> Measure:
    def work(annotator: Annotator) -> list[float]:
        times, last = [], time.perf_counter()
        for saved in steps(annotator):
            now = time.perf_counter()
            times += [1000 * (now - last)] if saved else []
            if (last := now) > started + seconds:
                break
        annotator.connection.close()
        return times

    annotators = [Annotator(server.port, token, project) for token in tokens]
    started, cpu = time.perf_counter(), cpu_seconds(server.process.pid)
    with ThreadPoolExecutor(len(annotators)) as pool:
        times = [each for part in pool.map(work, annotators) for each in part]
    return Measure(
        votes_a_second=len(times) / (time.perf_counter() - started),
        median_ms=statistics.median(times),
        p95_ms=statistics.quantiles(times, n=20)[-1],
        server_cpu_ms=1000 * (cpu_seconds(server.process.pid) - cpu) / len(times),
        votes=len(times),
    )


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def items_file(count: int) -> bytes:
    return as_csv("item,text", ((f"i{n}", f"Review number {n} of a film") for n in range(count)))


def new_project(owner: Client, names: list[str], items: int, **settings: Any) -> int:
    project = owner.create_project(CLASSES, **{"votes_per_item": VOTES_PER_ITEM, **settings})
    owner.upload(project, "items", items_file(items))
    for name in names:
        owner.post(f"{project}/members/", username=name, role="annotator")
    return project


def stop_runs(owner: Client, project: int) -> None:
    """So that one case's automatic runs do not slow the next."""
    owner.request("PATCH", f"{project}/", json={"adaptive": False})
    for run in owner.get(f"{project}/runs/").json():
        owner.ended(f"{project}/runs/{run['id']}/")


def votes_by_item(exported: bytes, column: str) -> Counter[str]:
    return Counter(row[column] for row in csv.DictReader(io.StringIO(exported.decode("utf-8-sig"))))


def tallyard(folder: Path, names: list[str], given: argparse.Namespace) -> dict[str, Measure]:
    cases: dict[str, tuple[int, Steps, bool]] = {
        "small": (given.small, in_tallyard, False),
        "large": (given.large, in_tallyard, False),
        "two_requests": (given.small, asking_each_time, False),
    }
    if given.adaptive:
        cases["adaptive_small"] = (given.small, in_tallyard, True)
        cases["adaptive_large"] = (given.large, in_tallyard, True)
    rounds: dict[str, list[Measure]] = {name: [] for name in cases}
    with Site(folder) as site:
        owner, tokens = site.client("owner", admin=True), site.tokens(names)
        race(site, tokens, new_project(owner, names, 100), in_tallyard, 2)  # to warm up
        for _ in range(given.rounds):
            for name, (items, steps, adaptive) in cases.items():
                project = new_project(owner, names, items, adaptive=adaptive)
                measure = race(site, tokens, project, steps, given.seconds)
                cap = owner.get(f"{project}/").json()["max_votes" if adaptive else "votes_per_item"]
                counted = votes_by_item(owner.get(f"{project}/votes.csv").content, "item")
                assert counted.total() == measure.votes, "a vote was lost or counted twice"
                measure.overfilled = sum(count > cap for count in counted.values())
                rounds[name].append(measure)
                stop_runs(owner, project)
    return {name: median_round(measures) for name, measures in rounds.items()}


def label_studio(folder: Path, names: list[str], given: argparse.Namespace) -> dict[str, Measure]:
    measures = {}
    with LabelStudio(given.label_studio, folder) as server:
        tokens = server.tokens(names)
        for name, items in (("warm_up", 10), ("small", given.small), ("large", given.large)):
            project = server.owner.create_project(CLASSES, votes_per_item=VOTES_PER_ITEM)
            server.owner.import_file(project, items_file(items))
            measure = race(server, tokens, project, in_label_studio, given.seconds * given.rounds)
            counted = votes_by_item(server.owner.export(project), "id")
            measure.overfilled = sum(count > VOTES_PER_ITEM for count in counted.values())
            if name != "warm_up":
                measures[f"label_studio_{name}"] = measure
    return measures


def median_round(measures: list[Measure]) -> Measure:
    middle = sorted(measures, key=lambda measure: measure.votes_a_second)[len(measures) // 2]
    middle.overfilled = max(measure.overfilled for measure in measures)
    return middle


def report(measures: dict[str, Measure]) -> None:
    print(f"{'':20}{'votes/s':>9}{'median ms':>11}{'p95 ms':>9}{'CPU ms':>9}{'overfilled':>12}")
    for name, m in measures.items():
        times = f"{m.median_ms:11.1f}{m.p95_ms:9.1f}{m.server_cpu_ms:9.2f}"
        print(f"{name:20}{m.votes_a_second:9.1f}{times}{m.overfilled:12}")
    pairs = [("large", "small")]
    pairs += [(f"adaptive_{size}", size) for size in ("small", "large")]
    pairs += [(size, f"label_studio_{size}") for size in ("small", "large")]
    ratios = {
        f"{a} / {b}": round(measures[a].votes_a_second / measures[b].votes_a_second, 2)
        for a, b in pairs
        if a in measures and b in measures
    }
    print(json.dumps({"ratios": ratios, **{name: asdict(m) for name, m in measures.items()}}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--annotators", type=int, default=8)
    parser.add_argument("--small", type=int, default=2000, help="items")
    parser.add_argument("--large", type=int, default=100_000, help="items")
    parser.add_argument("--seconds", type=float, default=5, help="of each round")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--adaptive", action="store_true", help="measure adaptive voting too")
    parser.add_argument("--label-studio", type=Path, metavar="ENV", help="its environment")
    given = parser.parse_args()
    names = [f"simulated-{number}" for number in range(given.annotators)]
    with tempfile.TemporaryDirectory(prefix="tallyard-load-") as folder:
        measures = tallyard(Path(folder, "tallyard"), names, given)
        if given.label_studio:
            measures |= label_studio(Path(folder, "label-studio"), names, given)
    report(measures)


if __name__ == "__main__":
    main()
