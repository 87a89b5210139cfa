"""Whatever happens to a file, reading it gives a Reading or an InputError."""

import random
import re

import polars as pl
import pytest

from aggregator.errors import InputError
from aggregator.formats import KINDS, Reading, Report, Source
from tests.formats import test_platforms as made
from tests.formats.files import archive, as_json, as_lines, reading, table, text
from tests.formats.test_tables import SAME

ANSWER = made.annotation(1, made.result("pet", choices=["cat"]), ground_truth=True, lead_time=1)
SEEDS = [
    *(source for name, source in SAME.items() if name not in ("frame", "Parquet")),
    made.batch("Input.id1 Input.id2 Answer.a1 Answer.a2", ("H", "w", "x", "y", "cat", "dog")),
    made.batch("Answer.taskAnswers", ("H", "w", '[{"cat": {"on": true}, "dog": {"on": false}}]')),
    made.classifications((1, [{"task": "T0", "value": ["cat"]}])),
    text("INPUT:a\tOUTPUT:b\tGOLDEN:b\tASSIGNMENT:worker_id\nx\ty\ty\tw"),
    text(made.APPEN + "1,w,false,cat,cat,,Purr"),
    table(made.FORM),
    as_json([made.task(ANSWER, predictions=[ANSWER])]),
    as_json([made.flat(1, pet="cat")]),
    as_json([made.ARGILLA, made.ARGILLA_1]),
    as_json([made.ARGILLA_FLAT]),
    as_lines([made.prodigy("accept", accept=["cat"]), made.prodigy("reject", label="DOG")]),
    as_lines([made.example("cat")]),
    archive(as_lines([made.example("cat")], "ann.jsonl"), as_lines([made.example()], "bob.jsonl")),
]
WORDS = [
    *(b"", b"null", b"[]", b"{}", b"true", b"1e999", b'""', b'"\\ud800"', b'"\\u0000"', b"[[1]]"),
    *(b'{"taxonomy": 1}', b"item", b"id", b"line", b"worker", b"label", b"gold", b"*", b"^.*$"),
    *(b",", b";", b"\t", b"\n", b"\r", b'"', b"\xff", b"\0", b"\xef\xbb\xbf", b" "),
]
OPTIONS = [
    *[{}] * 12,
    *({name: "1"} for name in ("item", "worker", "label", "question", "classifier")),
    *({name: True} for name in ("no_header", "prefix", "model_votes")),
    *({"layout": layout} for layout in ("long", "wide")),
    {"missing": ("cat",)},
    *({"questions": keys} for keys in ([], ["pet"], ["pet", "label"])),
    *({"hidden": (name, "text")} for name in ("item", "worker", "label", "a", "1")),
]


def damaged(source, chance):
    data = source.data
    for _ in range(chance.randint(0, 3)):
        pattern = chance.choice([rb"\w+", rb'"[^"]*"', rb"\[[^][]*\]|\{[^{}]*\}", rb".*\n", rb"."])
        start, end = chance.choice([m.span() for m in re.finditer(pattern, data)] or [(0, 0)])
        piece = chance.choice([*WORDS, data[start:end] * 2, b"", b""])
        data = data[:start] + piece + (data[end:] if chance.random() < 0.95 else b"")
    return Source(source.name, data)


def check(sources, kind, options):
    """Whether the files were read. What is read has the promised columns and can be stored."""
    try:
        found = reading(sources, kind, **options)
    except InputError as error:
        assert str(error).isprintable()
        return False
    for name in ("votes", "withdrawn", "items", "annotators", "gold", "clusters"):
        frame = getattr(found, name)
        assert frame.schema == getattr(Reading.empty(Report()), name).schema
        for cells in frame.select(pl.selectors.string()):
            assert cells.str.contains(r"^[^\x00]+$").all(ignore_nulls=cells.name == "question")
    assert not found.votes.select("item", "worker", "question").is_duplicated().any()
    assert set(found.votes["item"]) <= set(found.items["item"])
    return True


def trial(chance, seeds):
    sources = [damaged(chance.choice(seeds), chance) for _ in range(chance.choice([1, 1, 1, 2]))]
    kind = chance.choice(["votes"] * 6 + list(KINDS))
    return sources, kind, chance.choice(OPTIONS) | chance.choice(OPTIONS)


@pytest.mark.parametrize("seed", range(3))
def test_damaged_files(seed):
    chance = random.Random(seed)
    outcomes = [check(*trial(chance, SEEDS)) for _ in range(100)]
    assert 10 < sum(outcomes) < 90


def test_a_damaged_parquet_file():
    whole = SAME["Parquet"]
    assert not check(Source(whole.name, whole.data[:-20]), "votes", {})
