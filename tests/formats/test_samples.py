import csv

import pytest

from tests.formats.files import refused, votes
from tests.needs import shared

SAMPLES = shared("formats")


def expected(name):
    with (SAMPLES / "expected" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return sorted(map(tuple, list(csv.reader(file))[1:]))


@pytest.mark.parametrize("name", sorted(path.stem for path in (SAMPLES / "expected").iterdir()))
def test_each_sample_gives_its_votes(name):
    assert votes(SAMPLES / name) == expected(name)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("two-questions.csv", 'two questions, "sentiment" and "topic".*--question'),
        ("several-labels.json", "several labels, and projects take one label per item"),
        ("spans.json", "text spans, not a classification"),
        ("header-only.csv", "holds no votes"),
        ("cut-off.json", "line 54: the JSON ends early"),
    ],
)
def test_each_refusal_names_its_cause(name, message):
    refused(SAMPLES / "refused" / name, message)


def test_picking_a_question():
    picked = votes(SAMPLES / "refused/two-questions.csv", question="sentiment")
    assert picked == expected("long.csv")
