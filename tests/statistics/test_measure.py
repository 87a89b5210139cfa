import json
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aggregator import aggregate
from aggregator.statistics import gold, label_summary, measure, report
from benchmarks.annotators import planted, votes_of
from tests.needs import ROOT

ROWS = st.lists(
    st.tuples(st.integers(0, 12), st.integers(0, 3), st.integers(0, 2)), min_size=1, max_size=60
)


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    ROWS,
    st.lists(st.integers(0, 2), max_size=13),
    st.integers(0, 3),
    st.sampled_from(["rcm", "majority", "cm"]),
)
def test_no_votes_give_a_nan_or_a_share_out_of_range(rows, clusters, known, method):
    item, who, label = zip(*rows, strict=True)
    items = max(item) + 1
    clusters = clusters[:items]
    votes = votes_of(
        item,
        who,
        label,
        gold=np.where(np.arange(items) < known, 0, -1),
        clusterings=["k"],
        cluster_item=np.arange(len(clusters)),
        clustering=[0] * len(clusters),
        cluster=clusters,
    )
    result = aggregate(votes, method)
    figures = report.figures(result, measure(result, order=votes.classes))
    json.dumps(figures, allow_nan=False)
    assert "nan" not in "".join(report.lines(figures))
    for row in figures["annotators"]:
        if row["accuracy"] is not None:
            assert 0 <= row["accuracy_low"] <= row["accuracy"] <= row["accuracy_high"] <= 1


def test_the_order_of_the_rows_changes_no_figure():
    votes, truth, _ = planted(0, each=12)
    rows = [
        (f"i{i}", f"w{w}", f"c{k}")
        for i, w, k in zip(votes.item, votes.annotator, votes.label, strict=True)
    ]
    known = {f"i{i}": f"c{k}" for i, k in enumerate(truth[:40])}
    first, second = (measure(aggregate(each, gold=known)) for each in (rows, rows[::-1]))
    assert first.gold == pytest.approx(second.gold)
    assert first.pairs.shared == second.pairs.shared
    for one, other in zip(
        *(each.annotators.sort("name").drop("flags").rows() for each in (first, second)),
        strict=True,
    ):
        assert one == pytest.approx(other)


@pytest.mark.parametrize(("work", "folds"), [(1e12, 5), (1, 1)])
def test_a_gold_label_never_scores_itself(monkeypatch, work, folds):
    monkeypatch.setattr(gold, "WORK", work)
    votes, truth, _ = planted(0, accuracy=(0.99, 1), spam=())
    known = np.full(len(truth), -1, np.int32)
    known[:40] = truth[:40]
    known[:10] = (truth[:10] + 1) % 3  # no run can find these unless it is told
    found = measure(aggregate(replace(votes, gold=known))).gold
    assert (found.accuracy, found.items, found.folds) == (0.75, 40, folds)


def test_confusion_counts_every_vote_and_shows_the_worst_examples():
    votes, _, _ = planted(0)
    result = aggregate(votes)
    found, labels = measure(result), result.label_codes[votes.item]
    assert {row[:2]: row[2] for row in found.confusion.rows()} == Counter(
        zip(labels, votes.label, strict=True)
    )
    own = Counter(zip(votes.annotator, labels, votes.label, strict=True))
    assert {row[:3]: row[3] for row in found.annotator_confusion.rows()} == own
    for label, said, _, examples in found.confusion.drop_nulls("examples").rows():
        misled = np.where(result.label_codes == label, votes.tallies()[:, said], 0)
        assert sorted(misled[examples]) == sorted(misled)[-3:]


def test_the_summary_leaves_out_unlabelled_items():
    votes = votes_of([0, 0, 0, 0, 0, 2, 2, 3], [0, 1, 2, 3, 4, 0, 1, 0], [0, 0, 0, 1, 1, 0, 1, 1])
    summary = label_summary(aggregate(votes, "majority").to_frame())
    assert summary.statuses == {"ok": 2, "tie": 1, "unlabelled": 1}
    assert summary.balance == {"0": 2, "1": 1}
    assert np.flatnonzero(summary.margin_histogram).tolist() == [0, 4, 19]
    assert summary.expected_wrong == pytest.approx(0.4 + 0.5)


def test_the_command_reports_as_text_and_as_json(tmp_path):
    path = tmp_path / "votes.csv"
    rows = ["a;ann;low;2", "a;b\x1bob;low;4", "b;ann;high;4", "b;b\x1bob;mid;4", "c;ann;mid;9"]
    # Long keys, since a file that is over 1% control characters is taken for binary.
    path.write_text("\n".join(["photo;worker;label;seconds", *("x" * 50 + row for row in rows)]))
    command = [sys.executable, ROOT / "manage.py", "report", path, "--item", "photo"]
    text = subprocess.check_output(command, text=True)
    assert "Krippendorff's alpha   0.4000" in text
    assert "\x1b" not in text
    figures = json.loads(
        subprocess.check_output([*command, "--json", "--order", "low", "mid", "high"])
    )
    assert figures["ordinal_alpha"] > figures["krippendorff_alpha"]
    assert [figures["annotators"][0][name] for name in ("name", "votes", "median_seconds")] == [
        "ann",
        3,
        4,
    ]
