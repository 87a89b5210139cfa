"""What each version stored must open in every later one. tests/stored/ has a folder a version."""

import gzip
import shutil

import pytest

from benchmarks.site import Site
from tests.live.sites import EMBEDDED
from tests.needs import ROOT

VERSIONS = sorted(path for path in (ROOT / "tests/stored").iterdir() if path.is_dir())


@pytest.mark.parametrize("form", ["database", "backup"])
@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_it_migrates_and_exports_the_same_labels(tmp_path, version, form):
    site = Site(tmp_path, env=EMBEDDED)
    if form == "backup":
        site.manage("restore", str(version / "backup.zip"))
    else:
        (tmp_path / "data").mkdir()
        with gzip.open(version / "tallyard.sqlite3.gz") as packed:
            with (tmp_path / "data/tallyard.sqlite3").open("wb") as database:
                shutil.copyfileobj(packed, database)
    with site:
        owner = site.client("owner")
        for name in ("export.csv", "votes.csv"):
            assert owner.get(f"1/{name}?excel=false").content == (version / name).read_bytes()
        assert owner.get("1/agreement/").json()["annotators"][0]["agreement"] > 0
        assert owner.aggregate(1)["vote_count"] > 0


def test_the_migrations_match_the_models(tmp_path):
    assert "No changes" in Site(tmp_path, env=EMBEDDED).manage("makemigrations", "--check")
