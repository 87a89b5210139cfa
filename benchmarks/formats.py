"""CPU time to read each format and to export, on simulated votes: five an item, 200 annotators.

python -m benchmarks.formats [--votes N] [NAME...]
"""

import argparse
import io
import json
import os
import zipfile
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import polars as pl

from aggregator.exports import csv_chunks, jsonl_chunks, parquet_chunks, xlsx_chunks
from aggregator.formats import Source, read

TEXT = "Review " + pl.col("item") + ': cold soup, "fresh" bread and a long wait at the café.'


def simulate(count: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    number = np.arange(count)
    worker = (random.integers(200, size=count)[number // 5] + 7 * (number % 5)) % 200
    label = random.choice(["positive", "negative", "neutral"], count)
    votes = pl.DataFrame({"item": number // 5, "worker": worker, "label": label})
    return votes.with_columns(item=pl.format("i{}", "item"), worker=pl.format("w{}", "worker"))


def table(votes: pl.DataFrame, columns: dict[str, Any], separator: str = ",") -> bytes:
    return votes.select(**columns).write_csv(separator=separator).encode()


def by_item(votes: pl.DataFrame) -> Iterator[tuple[str, str, list[tuple[str, str]]]]:
    grouped = votes.group_by("item", maintain_order=True).agg("worker", "label")
    for item, workers, labels, text in grouped.with_columns(text=TEXT).iter_rows():
        yield item, text, list(zip(workers, labels, strict=True))


def label_studio(votes: pl.DataFrame) -> bytes:
    def annotation(worker: str, label: str) -> dict[str, Any]:
        result = {
            "from_name": "q",
            "to_name": "t",
            "type": "choices",
            "value": {"choices": [label]},
        }
        moments = dict.fromkeys(("created_at", "updated_at"), "2026-03-02T10:15:00.000000Z")
        return {"completed_by": worker, "result": [result], "lead_time": 2.5, **moments}

    tasks = [
        {"id": item, "data": {"text": text}, "annotations": [annotation(*v) for v in given]}
        for item, text, given in by_item(votes)
    ]
    return json.dumps(tasks).encode()


def argilla(votes: pl.DataFrame) -> bytes:
    records = [
        {
            "id": item,
            "fields": {"text": text},
            "responses": {"q": [{"user_id": worker, "value": label} for worker, label in given]},
        }
        for item, text, given in by_item(votes)
    ]
    return json.dumps(records).encode()


def prodigy(votes: pl.DataFrame) -> bytes:
    choice = {"accept": pl.concat_list("label"), "answer": pl.lit("accept")}
    tasks = votes.select(text=TEXT, _input_hash="item", _annotator_id="worker", **choice)
    return tasks.write_ndjson().encode()


def doccano(votes: pl.DataFrame) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for (worker,), own in votes.group_by("worker"):
            lines = own.select(id="item", text=TEXT, label=pl.concat_list("label")).write_ndjson()
            archive.writestr(f"{worker}.jsonl", lines)
    return file.getvalue()


def binary(write: Callable[[io.BytesIO], object]) -> bytes:
    write(file := io.BytesIO())
    return file.getvalue()


MTURK = {"HITId": "item", "WorkerId": "worker", "Input.id": "item", "Input.text": TEXT}
TOLOKA = {"ASSIGNMENT:task_id": "item", "ASSIGNMENT:worker_id": "worker", "INPUT:text": TEXT}
ZOONIVERSE = {
    "subject_ids": "item",
    "user_name": "worker",
    "annotations": '[{"task":"T0","value":"' + pl.col("label") + '"}]',
    "subject_data": '{"1":{"retired":null,"file":"' + pl.col("item") + '.png"}}',
}
SITE = {
    "kind": pl.lit("person"),
    "question": pl.lit("label"),
    "time": pl.lit("2026-03-02T10:15:00+00:00"),
    "seconds": pl.lit(2.5),
}
WRITERS: dict[str, Callable[[pl.DataFrame], bytes]] = {
    "long.csv": lambda votes: votes.write_csv().encode(),
    "long-text.csv": lambda votes: votes.with_columns(text=TEXT).write_csv().encode(),
    "long.jsonl": lambda votes: votes.write_ndjson().encode(),
    "long.parquet": lambda votes: binary(votes.write_parquet),
    "long.xlsx": lambda votes: binary(votes.write_excel),
    "site.csv": lambda votes: votes.with_columns(**SITE).write_csv().encode(),
    "site.jsonl": lambda votes: votes.with_columns(**SITE).write_ndjson().encode(),
    "wide.csv": lambda votes: votes.pivot("worker", index="item").write_csv().encode(),
    "mturk.csv": lambda votes: table(votes, MTURK | {"Answer.q.label": "label"}),
    "toloka.tsv": lambda votes: table(votes, TOLOKA | {"OUTPUT:q": "label"}, "\t"),
    "appen.csv": lambda votes: table(
        votes, {"_unit_id": "item", "_worker_id": "worker", "q": "label", "text": TEXT}
    ),
    "zooniverse.csv": lambda votes: table(votes, ZOONIVERSE),
    "label-studio.json": label_studio,
    "argilla.json": argilla,
    "prodigy.jsonl": prodigy,
    "doccano.zip": doccano,
}
EXPORTS = {
    "CSV": csv_chunks,
    "JSON Lines": jsonl_chunks,
    "Parquet": parquet_chunks,
    "workbook": xlsx_chunks,
}


def cpu_seconds() -> float:
    return sum(os.times()[:4])  # with children, since Parquet is parsed in one


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(WRITERS))
    parser.add_argument("--votes", type=int, default=200_000)
    arguments = parser.parse_args()
    votes = simulate(arguments.votes)
    print(f"| {votes.height:,} votes | MB | CPU seconds |\n|---|---|---|")
    for name in arguments.names or WRITERS:
        source = Source(name, WRITERS[name](votes))
        start = cpu_seconds()
        found = read(source).votes
        spent = cpu_seconds() - start
        if not found.select(votes.columns).sort(pl.all()).equals(votes.sort(pl.all())):
            raise SystemExit(f"{name} gave other votes")
        print(f"| read {name} | {len(source.data) / 1e6:.0f} | {spent:.2f} |", flush=True)
    for name, chunks in EXPORTS.items():
        start = cpu_seconds()
        size = sum(map(len, chunks(votes.iter_slices(50_000))))
        print(f"| export {name} | {size / 1e6:.0f} | {cpu_seconds() - start:.2f} |")


if __name__ == "__main__":
    main()
