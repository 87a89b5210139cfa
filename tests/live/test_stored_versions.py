"""What each version stored must open in every later one. tests/stored/ has what they made."""

import csv
import gzip
import io
import json
import os
import sqlite3
import zipfile
from contextlib import ExitStack, closing, contextmanager

import pytest

from benchmarks.site import Client, Site
from tests.live.sites import EMBEDDED
from tests.needs import ROOT
from tests.postgres_server import new_database

FIRST, STUDY = (ROOT / "tests/stored" / name for name in ("0.1", "0.1-study"))


def unpack(version, site):
    (folder := site.folder / "data").mkdir()
    if version == STUDY:
        with zipfile.ZipFile(version / "folder.zip") as files:
            files.extractall(folder)
    else:
        packed = (version / "tallyard.sqlite3.gz").read_bytes()
        (folder / "tallyard.sqlite3").write_bytes(gzip.decompress(packed))
    return folder / "tallyard.sqlite3"


@contextmanager
def opened(version, form, folder):
    """A backup goes to PostgreSQL where the environment names a server, and is migrated there."""
    with ExitStack() as stack:
        env = dict(EMBEDDED)
        if form == "backup" and (server := os.environ.get("DATABASE_URL")):
            env["DATABASE_URL"] = stack.enter_context(new_database(server))
        site = Site(folder, env=env)
        if form == "backup":
            site.manage("restore", str(version / "backup.zip"))
        else:
            unpack(version, site)
        yield stack.enter_context(site)


def table(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def as_far_as(old, new):
    """The new reply without the keys and columns that have been added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_far_as(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


@pytest.mark.parametrize("form", ["database", "backup"])
def test_it_migrates_and_exports_the_same_labels(tmp_path, form):
    with opened(FIRST, form, tmp_path) as site:
        owner = site.client("owner")
        assert owner.get("1/export.csv?excel=false").content == (FIRST / "export.csv").read_bytes()
        votes = table((FIRST / "votes.csv").read_text())
        assert as_far_as(votes, table(owner.get("1/votes.csv?excel=false").text)) == votes
        assert owner.get("1/agreement/").json()["annotators"][0]["agreement"] > 0
        assert owner.aggregate(1)["vote_count"] > 0


@pytest.mark.parametrize("form", ["database", "backup"])
def test_a_study_answers_its_old_tokens_as_it_did_and_goes_on(tmp_path, form):
    """The study has gold, decisions, an exclusion, an undo, a preview, media and a budget."""
    recorded = json.loads(gzip.decompress((STUDY / "replies.json.gz").read_bytes()))
    with opened(STUDY, form, tmp_path) as site:
        owner, bob = (Client(site.url, token) for token in recorded)
        for client in (owner, bob):
            for path, old in recorded[client.token].items():
                reply = client.get(path)
                old, new = (
                    (table(old), table(reply.text)) if ".csv" in path else (old, reply.json())
                )
                assert as_far_as(old, new) == old, path

        (question,) = owner.get("1/questions/").json()
        assert (question["key"], question["kind"], question["out_of_date"]) == (
            "label",
            "scale",
            True,
        )
        assert table(owner.get("1/dataset.csv?excel=false").text)[1]["origin"] == "north"
        assert bob.get("2/media/?name=3.png").content.startswith(b"\x89PNG")
        for project, label in ((1, "mid"), (2, "cat")):
            offer = bob.post(f"{project}/next/")
            voted = bob.post(f"{project}/votes/", item=offer["item"]["key"], label=label)
            assert voted["next"]["labelled"] == offer["labelled"] + 1
        waiting = next(job for job in owner.get("1/imports/").json() if job["state"] == "previewed")
        owner.post(f"1/imports/{waiting['id']}/confirm/", relabel={"fiery": "high"})
        assert owner.finished(f"1/imports/{waiting['id']}/")["report"]["counts"]["votes"] == 1

        used = next(d for d in owner.get("1/decisions/").json()["results"] if d["item"] == "i8")
        site.stop()
        site.options = ("--no-worker",)
        site.start()
        owner.request("DELETE", f"1/decisions/{used['id']}/")
        assert owner.get(f"1/items/{used['id']}/").json()["status"] == "unlabelled"


def contents(backup):
    def read(name):
        if not name.startswith("tables/"):
            return files.read(name)
        names, *lines = map(json.loads, files.read(name).splitlines())
        return [dict(zip(names, row, strict=True)) for line in lines for row in line]

    with zipfile.ZipFile(backup) as files:
        return {name: read(name) for name in files.namelist() if name != "manifest.json"}


def test_a_backup_of_an_older_site_changes_nothing(tmp_path):
    old = Site(tmp_path / "old", env=EMBEDDED)
    database = unpack(STUDY, old)

    def dump():
        with closing(sqlite3.connect(database)) as connection:
            return list(connection.iterdump())

    before = dump()
    old.manage("backup", str(tmp_path / "site.zip"))
    with pytest.raises(RuntimeError, match="empty one"):
        old.manage("restore", str(tmp_path / "site.zip"))
    assert dump() == before
    assert contents(tmp_path / "site.zip") == contents(STUDY / "backup.zip")


def test_there_is_no_backup_of_a_folder_without_a_site(tmp_path):
    with pytest.raises(RuntimeError, match="no site here"):
        Site(tmp_path, env=EMBEDDED).manage("backup", str(tmp_path / "site.zip"))


def test_the_migrations_match_the_models(tmp_path):
    assert "No changes" in Site(tmp_path, env=EMBEDDED).manage("makemigrations", "--check")
