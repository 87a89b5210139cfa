"""The site's export of votes, whose rows name their question."""

import io

import pandas as pd
import polars as pl
import pytest

from aggregator import aggregate
from tests.formats.files import VOTES, content, reading, refused
from tests.formats.test_exports import exported

HEADER = ["item", "worker", "label", "kind", "question", "time", "seconds"]
KEPT = [name for name in HEADER if name != "time"]
NOON = "2026-03-02T12:00:00+00:00"


def rows_of(question):
    return [
        (" a", "ann", '["x"]', "person", question, NOON, 2.5),
        (" a", "=bob", "007", "classifier", question, None, None),
        ("b", "ann", "A label that is rather long", "person", question, NOON, 3.0),
    ]


def kept(rows):
    return [(*row[:5], row[6]) for row in rows]


@pytest.mark.parametrize("key", ["label", "topic", "time", "notes"])
def test_one_question_comes_back_unchanged(key):
    for source in exported(rows_of(key), HEADER):
        for options in (
            *({"questions": keys} for keys in (None, [], [key], [key, "kind"])),
            {"question": key},
            {"hidden": ("time", "question", "kind")},
        ):
            found = reading(source, **options)
            assert found.votes.select(KEPT).rows() == kept(rows_of(key))
            assert content(found) == {" a": {}, "b": {}}
            assert not found.report.notes


def test_several_questions_come_back_unchanged():
    rows = rows_of("label") + rows_of("reason")
    for source in exported(rows, HEADER):
        for questions in ([], ["label"], ["label", "reason"]):
            assert reading(source, questions=questions).votes.select(KEPT).rows() == kept(rows)
        refused(source, "two questions")


def test_aggregating_a_one_question_export():
    rows = [(*vote, "person", "label", NOON, 1.5) for vote in [*VOTES, ("a", "cy", "cat")]]
    file = exported(rows, HEADER)[0]
    frames = [pl.read_csv(file.data), pd.read_csv(io.BytesIO(file.data), parse_dates=["time"])]
    for given in (file, *frames):
        assert list(aggregate(given, "majority").labels) == ["cat", "dog"]
