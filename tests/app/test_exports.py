import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotations.exports import tables
from annotations.projects.actions import create_project
from annotations.runs import results
from tests.app.cast import VOTES

PIECES = ["=1+1", "'", "-", "+3", "@a", "é", ",", ";", '"', "\n", "\t", " ", "007", "NA", "x", "\\"]
TEXT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join).filter(str.strip)
CLASSES = ["=SUM(A1)", "'tis", "None", "-", "crème, brûlée"]


def test_csv_opens_in_excel_and_formulas_stay_text(cast):
    cast.upload("votes", "item,worker,label\n=1+1,@é,cat\n-3,w,dog\n")
    assert cast.admin.get(f"{cast.api}votes.csv", headers={"Accept": "text/csv"}).streaming
    assert cast.download("votes.csv").startswith(b"\xef\xbb\xbfitem,worker,label,kind")
    assert cast.download("votes.csv?excel=false").startswith(b"item,")
    assert set(cast.votes()) == {("'=1+1", "'@é"), ("-3", "w")}
    assert json.loads(cast.download("votes.jsonl").splitlines()[0])["item"] == "=1+1"


@pytest.mark.parametrize("table", tables.TABLES)
def test_an_empty_project_exports_a_header(cast, table):
    assert cast.download(f"{table}.csv").count(b"\n") == 1
    assert cast.download(f"{table}.jsonl") == b""


def test_chunks_and_blocks_do_not_show(cast, monkeypatch):
    cast.upload("votes", VOTES)
    cast.aggregate()
    whole = cast.download("probabilities.csv"), cast.download("votes.csv")
    monkeypatch.setattr(results, "BLOCK_ITEMS", 2)
    monkeypatch.setattr(tables, "VOTE_CHUNK_ITEMS", 1)
    cast.aggregate()
    assert (cast.download("probabilities.csv"), cast.download("votes.csv")) == whole


@settings(
    derandomize=True,
    max_examples=12,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    votes=st.dictionaries(st.tuples(TEXT, TEXT), st.sampled_from(CLASSES), min_size=1, max_size=8),
    ending=st.sampled_from(["csv", "jsonl"]),
)
def test_exported_votes_and_labels_import_again_unchanged(cast, votes, ending):
    def enter_new_project():
        cast.project = create_project(
            by=cast.site_admin.user, name="Copy", questions=[{"key": "label", "classes": CLASSES}]
        )
        cast.api, cast.admin = f"/api/projects/{cast.project.pk}/", cast.site_admin

    def records(table):
        return [json.loads(line) for line in cast.download(f"{table}.jsonl").splitlines()]

    enter_new_project()
    rows = [{"item": i, "worker": w, "label": v, "kind": "person"} for (i, w), v in votes.items()]
    cast.upload("votes", "\n".join(map(json.dumps, rows)), "first.jsonl")
    cast.aggregate()
    labels = {row["item"]: row["label"] for row in records("export")}
    files = cast.download(f"votes.{ending}"), cast.download(f"export.{ending}")

    enter_new_project()
    cast.upload("votes", files[0], f"votes.{ending}")
    cast.upload("gold", files[1], f"labels.{ending}")
    assert {(row["item"], row["worker"]): row["label"] for row in records("votes")} == votes
    assert {row["item"]: row["label"] for row in records("export")} == labels
