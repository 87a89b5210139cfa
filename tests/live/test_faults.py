"""Real processes are killed, the broker goes away, and a disk fills up."""

import os
import random
import shutil
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from threading import Event

import pytest
import requests

from benchmarks.site import Client, Site, as_csv, free_port, wait_for
from tests.live.processes import alive, children
from tests.live.sites import EMBEDDED, new_site
from tests.needs import program
from tests.redis_server import redis_server


def many_votes(items):
    rows = ((i, f"w{(i + k) % 40}", "ab"[i % 2]) for i in range(items) for k in range(3))
    return as_csv("item,worker,label", rows)


def project_with_items(owner, count, **settings):
    project = owner.create_project(["a", "b"], **settings)
    owner.upload(project, "items", as_csv("item,text", ((i, f"text {i}") for i in range(count))))
    return project


def vote(client, project):
    key = client.post(f"{project}/next/")["item"]["key"]
    client.post(f"{project}/votes/", item=key, label="a")
    return key


def exported(owner, project):
    lines = owner.get(f"{project}/votes.csv").text.splitlines()[1:]
    return [tuple(line.split(",")[:2]) for line in lines]


def healthy(site):
    return requests.get(f"{site.url}/health/", timeout=30).ok


def test_killing_the_server_under_load_loses_and_doubles_no_vote(tmp_path):
    with new_site(tmp_path) as site:
        owner, names = site.client("owner", admin=True), ["p1", "p2", "p3"]
        project = project_with_items(owner, 20_000, votes_per_item=2)
        voters = [Client(site.url, token) for token in site.tokens(names)]
        for name in names:
            owner.post(f"{project}/members/", username=name)
        confirmed, enough = set(), Event()

        def until_answered(client, path, **body):
            for _ in range(1200):
                with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                    return client.post(f"{project}/{path}", **body)
                time.sleep(0.1)
            raise TimeoutError

        def keep_voting(name, client):
            state = until_answered(client, "next/")
            while not enough.is_set():
                key = state["item"]["key"]
                state = until_answered(client, "votes/", item=key, label="a")["next"]
                confirmed.add((key, name))

        workers, site.options = children(site.process.pid), ("--no-worker",)
        with ThreadPoolExecutor(3) as pool:
            voting = [pool.submit(keep_voting, *each) for each in zip(names, voters, strict=True)]
            try:
                for kill in range(20):
                    goal = len(confirmed) + random.Random(kill).randint(5, 40)
                    wait_for(lambda goal=goal: len(confirmed) >= goal)
                    site.stop(signal.SIGKILL)
                    site.start()
            finally:
                enough.set()
        for each in voting:
            each.result()

        assert set(exported(owner, project)) == confirmed
        assert int(site.manage("shell", "-v0", "-c", "print(Vote.objects.count())")) == len(
            confirmed
        )
        assert len(workers) == 2 and not any(map(alive, workers))


def test_jobs_resume_after_their_workers_are_killed(tmp_path):
    with new_site(tmp_path) as site:
        owner = site.client("owner", admin=True)
        running, importing = owner.create_project(["a", "b"]), owner.create_project(["a", "b"])
        owner.upload(running, "votes", many_votes(20_000))
        run = owner.post(f"{running}/runs/", params={"iterations": 1000, "tol": 0})
        run = f"{running}/runs/{run['id']}/"
        wait_for(lambda: owner.get(run).json()["stage"].startswith("Weighing"))
        workers = children(site.process.pid)
        os.kill(workers[0], signal.SIGKILL)
        job = owner.start_import(importing, "votes", many_votes(120_000))
        wait_for(lambda: owner.get(job).json()["stage"] == "Saving votes")
        os.kill(workers[1], signal.SIGKILL)

        assert [owner.get(each).json()["state"] for each in (run, job)] == ["running"] * 2
        assert exported(owner, importing) == []
        assert ",ok" not in owner.get(f"{running}/export.csv").text
        owner.finished(run)
        owner.finished(job)
        assert owner.get(f"{running}/export.csv").text.count(",ok") == 20_000
        assert len(exported(owner, importing)) == 360_000


def test_voting_goes_on_without_the_broker_and_jobs_start_when_it_is_back(tmp_path):
    port = free_port()
    with new_site(tmp_path, env={"CELERY_BROKER_URL": f"redis://127.0.0.1:{port}/0"}) as site:
        owner = site.client("owner", admin=True)
        assert not healthy(site)
        with redis_server(port):
            project = project_with_items(owner, 5)
            wait_for(lambda: healthy(site))
        key = vote(owner, project)
        run = owner.post(f"{project}/runs/")
        assert (run["state"], exported(owner, project)) == ("queued", [(key, "owner")])
        with redis_server(port):
            assert owner.finished(f"{project}/runs/{run['id']}/")["vote_count"] == 1


def test_a_full_disk_gives_a_clear_error_and_a_whole_database(tmp_path):
    unshare = [program("unshare"), "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "true"]).returncode and not os.environ.get("CI"):
        pytest.skip("this user cannot make a mount namespace")
    site = Site(tmp_path, env=EMBEDDED)
    owner = site.client("owner", admin=True)
    shutil.copytree(tmp_path / "data", tmp_path / "seed")
    small_disk = 'mount -t tmpfs -o size=48m none data && cp seed/* data && exec "$@"'
    site.command = [*unshare, "sh", "-c", small_disk, "sh", *site.command]
    with site:
        disk = Path(f"/proc/{site.process.pid}/root{tmp_path}/data")
        project = project_with_items(owner, 2000)
        confirmed = [vote(owner, project)]
        with pytest.raises(OSError, match="No space"):
            (disk / "filler").write_bytes(bytes(48 * 2**20))
        with pytest.raises(requests.HTTPError, match=r"507 .*disk is full"):
            for _ in range(2000):
                confirmed.append(vote(owner, project))
        with pytest.raises(requests.HTTPError, match=r"507 .*disk is full"):
            owner.start_import(project, "votes", many_votes(10))
        assert len(exported(owner, project)) == len(confirmed)

        (disk / "filler").unlink()
        with pytest.raises(RuntimeError, match="disk is full"):
            owner.upload(project, "votes", many_votes(100_000), same_items=True)
        wait_for(lambda: healthy(site))
        confirmed.append(vote(owner, project))
        assert exported(owner, project) == [(key, "owner") for key in confirmed]
        owner.upload(project, "gold", b"item,label\n1,a\n")  # it waits for the sweep
        for file in disk.glob("tallyard.sqlite3*"):
            shutil.copy(file, tmp_path)
    with closing(sqlite3.connect(tmp_path / "tallyard.sqlite3")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
