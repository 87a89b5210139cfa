import json
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np

from aggregator.adaptive import Rules
from benchmarks import adaptive
from benchmarks.replay import Market, Replay
from tests.adaptive.crowds import simulated

SKILLS = [0.9, 0.8, 0.7, 0.5, 0.3, 0, 0]


def test_a_replay_spends_its_budget_exactly_and_never_reads_a_label_unpaid():
    votes, _ = simulated(SKILLS)
    market = Market(votes, seed=1)
    assert Replay(market, Rules(1)).spend(601) == len(market.owned().item) == 601

    owned = market.owned()
    paid = np.isin(votes.item * 10 + votes.annotator, owned.item * 10 + owned.annotator)
    altered = Market(replace(votes, label=np.where(paid, votes.label, 0)), seed=1)
    Replay(altered, Rules(1)).spend(601)
    assert (altered.bought == market.bought).all()


def save(folder, skills, items):
    votes, truth = simulated(skills, items)
    rows = zip(votes.item, votes.annotator, votes.label, strict=True)
    folder.mkdir()
    (folder / "votes.csv").write_text(
        "item,worker,label\n" + "".join(f"i{i},w{w},c{c}\n" for i, w, c in rows)
    )
    (folder / "truth.csv").write_text(
        "item,truth\n" + "".join(f"i{i},c{c}\n" for i, c in enumerate(truth))
    )


def test_the_benchmark_keeps_the_sets_that_qualify(tmp_path, monkeypatch, capsys):
    save(tmp_path / "kept", SKILLS, 300)
    save(tmp_path / "few-items", SKILLS, 99)
    save(tmp_path / "few-votes", SKILLS[:4], 300)
    plot = tmp_path / "plot.svg"
    monkeypatch.setattr(sys, "argv", ["", f"--data={tmp_path}", "--seeds=0", f"--plot={plot}"])
    adaptive.main()
    figures = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert figures["sets"] == 1
    assert figures["adaptive_50"] > figures["majority_5"] > figures["majority_1"]
    assert len(ElementTree.parse(plot).findall("{*}polyline")) == 3
