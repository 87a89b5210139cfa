import zipfile
from contextlib import ExitStack

import pytest

from benchmarks.site import Client, Site
from tests.live.sites import EMBEDDED, new_site
from tests.postgres_server import postgres_server

FILES = ["probabilities.csv", "votes.csv", "clusters.csv", "annotators.csv", "agreement/", "runs/"]


def everything(client):
    paths = [*FILES, "media/?name=digit-001.png"]
    replies = {path: client.get(f"1/{path}") for path in paths}
    return {path: r.json() if path.endswith("/") else r.content for path, r in replies.items()}


def test_a_running_site_moves_from_sqlite_to_postgresql_and_back(tmp_path):
    backup = str(tmp_path / "backup.zip")
    with new_site(tmp_path / "first", "--demo", env=EMBEDDED) as site:
        owner = site.client("owner", admin=True)
        owner.post("1/votes/", item=owner.post("1/next/")["item"]["key"], label="3")
        before = everything(owner)
        assert before["probabilities.csv"].count(b",ok,") > 700
        site.manage("backup", backup)
        with pytest.raises(RuntimeError, match="empty one"):
            site.manage("restore", backup)

    with ExitStack() as stack:
        for number, url in enumerate([stack.enter_context(postgres_server()), ""]):
            moved = Site(
                tmp_path / str(number), "--no-worker", env=EMBEDDED | {"DATABASE_URL": url}
            )
            moved.manage("restore", backup)
            with moved:
                client = Client(moved.url, owner.token)
                assert everything(client) == before
                assert client.create_project(["a", "b"]) > 1
                moved.manage("backup", backup)


def test_a_damaged_backup_restores_nothing(tmp_path):
    site = Site(tmp_path / "whole", env=EMBEDDED)
    site.client("owner")
    site.manage("backup", str(tmp_path / "whole.zip"))
    with (
        zipfile.ZipFile(tmp_path / "whole.zip") as whole,
        zipfile.ZipFile(tmp_path / "part.zip", "w") as part,
    ):
        for name in whole.namelist()[:-1]:
            part.writestr(name, whole.read(name))
    empty = Site(tmp_path / "empty", env=EMBEDDED)
    with pytest.raises(RuntimeError, match="not a whole Tallyard backup"):
        empty.manage("restore", str(tmp_path / "part.zip"))
    assert "Restored" in empty.manage("restore", str(tmp_path / "whole.zip"))
