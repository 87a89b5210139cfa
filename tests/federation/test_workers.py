"""Three real worker processes and the coordinator's command, on a real Redis."""

import csv
import json
import os
import subprocess
import sys
from contextlib import ExitStack
from functools import partial

import numpy as np
import polars as pl
import pytest
import redis

from aggregator import InputError, aggregate
from aggregator.federation import coordinate
from aggregator.federation.messages import unpack
from annotations.federation.broker import connect, exchange
from tests.federation.splits import CLUSTERS, NAMES, VOTES, deal
from tests.needs import ROOT
from tests.redis_server import redis_server

MANAGE = [sys.executable, str(ROOT / "manage.py")]
DEALT = deal("mixed")  # north has items of its own; south and west split the models of the rest


def write(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return path.name


def start_site(stack, folder, url, name, votes, clusters):
    files = [write(folder / f"{name}-votes.csv", "item,worker,label", votes), "--clusters"]
    files.append(write(folder / f"{name}-clusters.csv", "item,clustering,cluster", clusters))
    command = [*MANAGE, "site", name, *files, "--probabilities"]
    worker = subprocess.Popen(command, cwd=folder, env=os.environ | {"CELERY_BROKER_URL": url})
    stack.callback(worker.wait)
    stack.callback(worker.kill)
    return worker


def manage(*arguments):
    return subprocess.run([*MANAGE, *arguments], capture_output=True, text=True, timeout=200)


@pytest.fixture(scope="module")
def url():
    with redis_server() as url:
        yield url


@pytest.fixture(scope="module")
def folder(url, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sites")
    with ExitStack() as stack:
        for name, held in DEALT.items():
            start_site(stack, folder, url, name, *held)
        yield folder


@pytest.fixture
def send(url):
    with connect(url) as app:
        yield partial(exchange, app)


def assert_central(folder, **params):
    central = aggregate(VOTES, "bc3e", CLUSTERS, **params).to_frame(True)
    found = pl.concat(pl.read_csv(folder / f"{name}-labels.csv") for name in NAMES)
    assert set(found["item"]) == set(central["item"])
    expected = found.select("item").join(central, on="item", maintain_order="left")
    columns = ["p_c0", "p_c1", "p_c2"]
    np.testing.assert_allclose(found[columns], expected[columns], rtol=0, atol=1e-6)
    assert found["status", "votes"].rows() == expected["status", "votes"].rows()


def test_three_workers_reach_the_central_result(url, folder):
    done = manage("coordinate", *NAMES, "--broker", url, "--param", "max_drift=1")
    assert done.returncode == 0, done.stderr
    assert "on 92 items" in done.stdout
    assert_central(folder, max_drift=1)
    with redis.from_url(url) as client:
        assert not client.keys("celery-task-meta-*")  # no reply is left on the server


def test_replies_hold_only_the_sums(folder, send):
    log = []

    def recording(messages):
        replies = send(60, messages)
        log.extend((name, messages[name]["ask"], reply) for name, reply in replies.items())
        return replies

    summary = coordinate(NAMES, recording, iterations=3)
    assert {(ask, *sorted(reply)) for _, ask, reply in log} == {
        ("describe", "classes", "clusterings", "clusters", "items", "secret_check"),
        ("join", "vote_counts"),
        ("reach", "clusters", "items"),
        ("update", "cluster_counts", "from_clusters", "moved", "sums"),
        ("finish",),
    }
    names = {cell for row in CLUSTERS for cell in row} | {vote[1] for vote in VOTES}
    wire = json.dumps(log)
    assert not [name for name in names if f'"{name}"' in wire]
    for name, ask, reply in log:
        if ask == "update":
            shapes = {field: np.shape(value) for field, value in reply["sums"].items()}
            assert shapes == {"items": (), "scores": (3,), "squares": (3,), "drift": ()}
            by_item, by_cluster = (unpack(reply[f], 3) for f in ("from_clusters", "cluster_counts"))
            assert len(by_item) == (0 if name == "north" else summary.shared_items)
            assert len(by_cluster) == len({row[1:] for row in DEALT[name][1]})


def test_a_message_delivered_twice_does_no_harm(folder, send):
    def twice(messages):
        first, second = send(60, messages), send(60, messages)
        assert first == second
        return second

    coordinate(NAMES, twice, iterations=4)
    assert_central(folder, iterations=4)


def test_a_site_that_dies_is_named_and_the_others_carry_on(url, folder, send, tmp_path):
    with ExitStack() as stack:
        doomed = start_site(stack, tmp_path, url, "east", *DEALT["west"])

        def killing(messages):
            if messages["east"]["ask"] != "update":
                return send(60, messages)
            doomed.kill()
            doomed.wait()
            return send(3, messages)

        with pytest.raises(InputError, match=r"^Site east did not answer within 3 s"):
            coordinate(["east", "north", "south"], killing)
    coordinate(NAMES, partial(send, 60), iterations=2)
    assert_central(folder, iterations=2)


def test_the_command_names_sites_that_never_started(url):
    done = manage("coordinate", "ghost", "shade", "--broker", url, "--timeout", "0.2")
    assert done.returncode == 1
    assert done.stderr.startswith("error: Sites ghost, shade did not answer")


def test_a_refused_password_is_a_message_that_does_not_repeat_it(url):
    with pytest.raises(InputError, match="Cannot use the Redis server") as refusal:
        connect(url.replace("//", "//nobody:hunter2@"))
    assert "hunter2" not in str(refusal.value)


def test_only_redis_will_do():
    with pytest.raises(InputError, match="redis://"):
        connect("")


def test_a_site_does_not_write_over_its_votes(url, tmp_path):
    votes = tmp_path / write(tmp_path / "votes.csv", "item,worker,label", VOTES)
    done = manage("site", "careless", str(votes), "-o", str(votes), "--broker", url)
    assert "would overwrite this input" in done.stderr
