import csv
import io
import json
import subprocess
import sys
from argparse import ArgumentParser

import pytest

from aggregator.commands import aggregate, convert
from aggregator.errors import InputError
from tests.formats.files import LONG, table
from tests.needs import ROOT

MANAGE = [sys.executable, str(ROOT / "manage.py")]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "votes.csv").write_bytes(table(LONG, delimiter=";").data)
    return tmp_path


def run(command, line):
    parser = ArgumentParser()
    command.add_arguments(parser)
    command.run(parser.parse_args(line.split()))


def test_convert_prints_votes_and_reports_apart(folder, capsys):
    run(convert, "votes.csv")
    printed = capsys.readouterr()
    assert printed.out.encode() == table(LONG).data
    assert "Votes: 4; items: 2; annotators: 2; classes: 2" in printed.err


def test_output_files(folder):
    run(convert, "votes.csv --missing dog -o out.jsonl")
    assert json.loads((folder / "out.jsonl").read_text()) == dict(zip(*LONG[:2], strict=True))
    with pytest.raises(InputError, match="would overwrite"):
        run(convert, "votes.csv -o ./votes.csv")
    with pytest.raises(InputError, match="cannot be written"):
        run(convert, "votes.csv -o nowhere/out.csv")


def test_aggregate_with_several_files_gold_and_probabilities(folder, capsys):
    (folder / "more.csv").write_text("item,worker,label\nc,cy,cat\n")
    (folder / "gold.csv").write_text("item,truth\na,dog\n")
    run(aggregate, "votes.csv more.csv --gold gold.csv --method majority --probabilities")
    printed = capsys.readouterr()
    rows = list(csv.DictReader(io.StringIO(printed.out)))
    assert " ".join(rows[0]) == "item label confidence margin votes status p_cat p_dog"
    assert [(row["item"], row["label"], row["status"]) for row in rows] == [
        ("a", "dog", "gold"),
        ("b", "dog", "ok"),
        ("c", "cat", "ok"),
    ]
    assert "Method: majority" in printed.err


def test_parameters_reach_the_method(folder, capsys):
    run(aggregate, "votes.csv --param iterations=3 --param tol=0")
    assert "iterations: 3" in capsys.readouterr().err
    for bad, message in (("iterations", "NAME=VALUE"), ("item=1", "item")):
        with pytest.raises(InputError, match=message):
            run(aggregate, f"votes.csv --param {bad}")


def test_a_refusal_is_one_message_and_writes_nothing(folder):
    done = subprocess.run([*MANAGE, "convert", "none.csv", "-o", "out.csv"], capture_output=True)
    assert done.returncode == 1
    assert done.stderr == b"error: none.csv: cannot be read (No such file or directory)\n"
    assert not (folder / "out.csv").exists()


def test_a_closed_pipe_gives_no_traceback(folder):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*MANAGE, "convert", "/dev/stdin"], **pipes) as process:
        process.stdout.close()
        _, errors = process.communicate(table(LONG).data)
    assert (process.returncode, errors) == (141, b"")
