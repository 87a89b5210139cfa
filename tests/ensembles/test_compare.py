import argparse

import pytest

from aggregator import InputError
from aggregator.commands import compare as command
from aggregator.comparison import compare, load_tasks, score, signed_ranks

VOTES = "item,worker,label\na,u,x\na,v,x\nb,u,x\nb,v,y\nc,u,y\nc,v,y\nd,u,y\ne,u,x\n"
# Right, tied, wrong, a class that no one voted for, and an item that no one saw. e is unscored.
TRUTH = "item,truth\na,X\nb,y\nc,x\nd,z\nunseen,x\n"
CLUSTERS = "item,clustering,cluster\na,k,1\nb,k,2\nc,k,2\nd,k,2\ne,k,1\n"


def task(folder, **files):
    folder.mkdir(parents=True)
    for stem, text in ({"votes": VOTES, "truth": TRUTH} | files).items():
        if text:
            (folder / f"{stem}.csv").write_text(text)
    return folder


def run(*arguments):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    command.run(parser.parse_args(map(str, arguments)))


def test_ties_share_credit_and_only_known_items_count(tmp_path):
    (loaded,) = load_tasks([task(tmp_path / "one")])
    assert loaded.name == "one"
    assert list(loaded.votes.classes) == ["x", "y"]  # the truth's z reaches no method
    assert score(loaded, "majority").accuracy == 1.5 / 4


def test_gold_items_are_not_scored(tmp_path):
    (loaded,) = load_tasks([task(tmp_path / "one", gold="item,label\nc,x\n")])
    assert score(loaded, "majority").accuracy == 1.5 / 3


def test_tasks_of_one_name_stay_apart_and_none_counts_twice(tmp_path):
    first, second = task(tmp_path / "a" / "job"), task(tmp_path / "b" / "job")
    tasks = load_tasks([first, tmp_path / "a", second])
    assert [each.name for each in tasks] == [str(first), str(second)]


def test_the_curve_ends_at_the_score(tmp_path):
    tasks = load_tasks([task(tmp_path / "one")])
    found = compare(tasks, ["cm:iterations=4,tol=0"], by_iteration=True)
    (scored,) = found.scores["cm:iterations=4,tol=0"].values()
    assert len(scored.by_iteration) == 4
    assert scored.by_iteration[-1] == scored.accuracy


def test_signed_ranks():
    assert signed_ranks([1, 2, 3, 4, 5, 6, 0]) == (6, 0, 1, pytest.approx(2 / 64))
    assert signed_ranks([1, -2, -3, -4, -5, -6]) == (1, 5, -1, pytest.approx(4 / 64))
    assert signed_ranks([0, 1e-15]) == signed_ranks([]) == (0, 0, 0, 1)


def test_the_command_prints_tables_and_refusals(tmp_path, capsys):
    task(tmp_path / "plain")
    task(tmp_path / "clustered", clusters=CLUSTERS)
    run(tmp_path, "--method", "majority", "c3e")
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[1] == "method tasks accuracy % calibration error consensus loss entropy seconds"
    assert lines[2].startswith("majority 2 37.50")
    assert lines[3].startswith("c3e 1 50.00")
    assert {"majority behind 1.000", "plain 37.50 -"} < set(lines)
    assert lines[-1].startswith("c3e did not run on plain: c3e needs at least one clustering")


def test_reading_options_apply_to_the_votes(tmp_path, capsys):
    folder = task(tmp_path / "one", votes=VOTES.replace("item,worker,label", "p,q,r"))
    run(folder, "--method", "majority", "--item", "p", "--worker", "q", "--label", "r")
    assert "37.50" in capsys.readouterr().out


def test_the_report_is_self_contained_and_keeps_names_as_text(tmp_path):
    task(tmp_path / "<img src=x onerror=alert(1)>")
    task(tmp_path / "two")
    run(tmp_path, "--method", "majority", "cm", "--report", tmp_path / "report.html")
    head, body = (tmp_path / "report.html").read_text().split("<h1>Comparison of methods</h1>")
    assert "plotly.js v" in head
    assert body.count("Plotly.newPlot") == 2
    assert "&lt;img" in body
    assert "<img" not in body
    assert "<script src" not in body


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ({"votes": ""}, [], "has a votes file"),
        ({"truth": ""}, [], "no truth file"),
        ({"truth": "item,truth\nother,x\n"}, [], "shares no item"),
        ({}, ["--method", "nonsense"], "no method"),
        ({}, ["--method", "cm:beta=1"], "no parameter"),
        ({}, ["--method", "c3e"], "No method ran"),
        ({}, ["--report", "no/such/folder/report.html"], "no folder"),
    ],
)
def test_mistakes_are_named(tmp_path, files, options, cause):
    with pytest.raises(InputError, match=cause):
        run(task(tmp_path / "one", **files), *options)
