"""Paths, frames and tuples all follow the same rules."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aggregator import InputError, Votes, aggregate
from aggregator.formats import Source
from tests.needs import ROOT

ROWS = [(7, "ann", "cat"), (7, "bo", "Cat"), (7, "cy", "dog"), (3, "ann", "dog"), (3, "bo", "dog")]
COLUMNS = ["task", "worker", "label"]


def as_csv(rows, header="item,worker,label"):
    lines = [header, *(",".join("" if c is None else str(c) for c in row) for row in rows)]
    return Source("votes.csv", "\n".join(lines).encode())


def cast(result):
    votes = result.votes
    rows = zip(votes.item, votes.annotator, votes.label, strict=True)
    return [(votes.items[i], votes.annotators[w], votes.classes[k]) for i, w, k in rows]


def in_pandas(rows=ROWS):
    return pd.DataFrame(rows, columns=COLUMNS)


def in_polars(rows=ROWS):
    return pl.DataFrame(rows, COLUMNS, orient="row")


@pytest.mark.parametrize(
    "make",
    [
        lambda: ROWS,
        lambda: iter(ROWS),
        lambda: np.array(ROWS),
        lambda: [dict(zip(COLUMNS, row, strict=True)) for row in ROWS],
        in_pandas,
        lambda: in_pandas().astype("category"),
        lambda: in_pandas().convert_dtypes(),
        lambda: in_pandas().astype({"task": float}),
        lambda: in_pandas().set_index("task"),
        lambda: in_pandas().assign(comment="fine")[["label", "comment", "worker", "task"]],
        in_polars,
        lambda: in_polars().lazy(),
        lambda: in_polars().with_columns(pl.col("label").cast(pl.Categorical)),
    ],
)
def test_every_shape_gives_what_a_file_does(make):
    result = aggregate(make())
    assert result.to_frame(True).equals(aggregate(as_csv(ROWS)).to_frame(True))
    assert (result.items, result.labels) == (["7", "3"], ["cat", "dog"])


def test_a_pivoted_frame_is_read_as_wide():
    wide = in_pandas().pivot(index="task", columns="worker", values="label")
    assert sorted(cast(aggregate(wide))) == sorted(cast(aggregate(ROWS)))


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([7, "7", "007", "a", "a ", 2.0, -1]),
            st.sampled_from(["v", "w", 1]),
            st.sampled_from([3, 3.0, "3.0", "No", "no", " no", "NA", "", None]),
        )
    )
)
def test_cells_in_memory_follow_the_rules_of_files(rows):
    rows = [*rows, ("z", "v", "yes")]
    written = [(2 if item == 2.0 else item, w, 3 if k == 3.0 else k) for item, w, k in rows]
    expected = cast(aggregate(as_csv(written, "task,worker,label"), "majority"))
    assert sorted(cast(aggregate(rows, "majority"))) == sorted(expected)
    assert sorted(cast(aggregate(in_pandas(rows).astype(object), "majority"))) == sorted(expected)


def test_missing_numbers_are_no_votes():
    result = aggregate(in_pandas([("a", "v", 3), ("a", "w", np.nan), ("b", "v", np.nan)]))
    assert (result.labels, result.vote_counts.tolist()) == (["3", ""], [1, 0])


def test_reading_options_are_keywords():
    frame = pl.DataFrame({"q": [1, 1], "who": ["v", "w"], "said": [-1, 5]})
    names = {"item": "q", "worker": "who", "label": "said"}
    assert aggregate(frame, **names).classes == ["-1", "5"]
    assert aggregate(frame, **names, missing=-1).classes == ["5"]


def test_files_bring_their_report_times_and_gold(tmp_path):
    first, second = tmp_path / "a.csv", tmp_path / "b.csv"
    first.write_text("item,worker,label,seconds,gold\na,v,x,4,y\nb,w,y,,\n")
    second.write_text("item,worker,label\nb,w,x\n")
    result = aggregate([first, str(second)])
    assert cast(result) == [("a", "v", "x"), ("b", "w", "x")]
    assert result.statuses[0] == "gold"
    assert result.seconds.rows() == [(0, 4.0)]
    assert any("repeated votes" in line for line in result.report.lines())


@pytest.mark.parametrize(
    "gold",
    [
        {3: "CAT", 9: "ant"},
        [("3", "cat"), ("9", "ant")],
        pd.Series({3: "cat", 9: "ant"}),
        pd.DataFrame({"task": [3, 9], "truth": ["cat", "ant"]}),
        as_csv([(3, "cat"), (9, "ant")], "item,truth"),
    ],
)
def test_gold_may_add_items_and_classes(gold):
    result = aggregate(ROWS, gold=gold)
    assert (result.items, result.classes) == (["7", "3", "9"], ["ant", "cat", "dog"])
    assert (result.labels[1:], result.statuses[1:]) == (["cat", "ant"], ["gold", "gold"])
    assert cast(result) == cast(aggregate(ROWS))


def test_clusters_and_gold_join_encoded_votes():
    clusters, gold = [(7, "k", 0), (8, "k", 0), (3, "k", 1)], {3: "dog"}
    joined = aggregate(aggregate(ROWS).votes, "cm", clusters, gold)
    assert joined.to_frame(True).equals(aggregate(ROWS, "cm", clusters, gold).to_frame(True))
    assert joined.statuses == ["ok", "gold", "inferred"]


@pytest.mark.parametrize(
    ("votes", "cause"),
    [
        (42, "must be a path"),
        ([1, 2], "must be a tuple"),
        ([("a", "v", "x"), ("b", "v")], "Row 2"),
        ([("a", None, "x"), ("b", "v", "x")], "annotator is missing"),
        ([(n, "v", n) for n in range(1500)], "different labels"),
        (pd.DataFrame([[1, 2, 3]], columns=["item", "label", "label"]), "same name"),
        (in_pandas([]), "no votes"),
        ("no-such-file.csv", "no-such-file.csv"),
    ],
)
def test_bad_votes_are_refused_with_the_cause(votes, cause):
    with pytest.raises(InputError, match=cause):
        aggregate(votes)


def test_importing_the_library_loads_nothing_heavy():
    check = (
        "import sys, aggregator; print({'numba', 'scipy', 'polars', 'sklearn'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", check], cwd=ROOT, text=True)
    assert output.strip() == "set()"


def test_too_many_probabilities_are_refused_before_any_are_stored():
    names = {"items": range(10**6), "annotators": ["v"], "classes": list(map(str, range(1000)))}
    with pytest.raises(InputError, match="past the limit"):
        aggregate(Votes.from_codes(**names, item=[0], annotator=[0], label=[0]))
