import subprocess
import sys
import sysconfig
import venv

import pytest
import requests

from benchmarks.site import Site
from tests.app.cast import VOTES
from tests.live.sites import EMBEDDED
from tests.needs import ROOT, program

ASSETS = ["css/base.css", "plotly/plotly.min.js", "js/label.js"]


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, arguments)], check=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_command_works_outside_the_checkout(tmp_path, source):
    if source == "wheel":
        pip("wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        [package] = tmp_path.glob("*.whl")
    else:
        program("git")
        package = f"git+{ROOT.as_uri()}"
    venv.create(tmp_path / "venv")
    pip("--python", tmp_path / "venv/bin/python", "install", "--no-deps", package)
    # The dependencies are this environment's, which saves minutes of downloads.
    [installed] = tmp_path.glob("venv/lib/*/site-packages")
    (installed / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    site = Site(tmp_path / "work", env=EMBEDDED | {"PYTHONPATH": ""})
    site.command = [str(tmp_path / "venv/bin/tallyard")]
    (site.folder / "votes.csv").write_text(VOTES)
    assert "\na,cat," in site.manage("aggregate", "votes.csv", "--method", "majority")
    with site:
        assert "Welcome" in requests.get(site.setup_link(), timeout=30).text
        for asset in ASSETS:
            assert requests.get(f"{site.url}/static/{asset}", timeout=30).status_code == 200
        owner = site.client("owner", admin=True)
        project = owner.create_project(["cat", "dog"])
        owner.upload(project, "votes", VOTES.encode())
        assert owner.aggregate(project)["vote_count"] == 8
