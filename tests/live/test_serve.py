import signal
import socket
import subprocess

import pytest
import requests

from benchmarks.site import Client, Site, wait_for
from tests.app.cast import VOTES
from tests.live.processes import alive, children
from tests.live.sites import new_site


def test_it_listens_on_loopback_alone_and_ctrl_c_stops_everything(tmp_path):
    with new_site(tmp_path) as site:
        wait_for(lambda: requests.get(f"{site.url}/health/", timeout=30).ok)
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", site.port))
        workers, link = children(site.process.pid), site.setup_link()
        site.stop(signal.SIGINT)
        assert (site.process.returncode, len(workers)) == (0, 2)
        assert not any(map(alive, workers))
        assert "Traceback" not in site.log.read_text()

        site.options = ("--no-worker",)
        site.start()
        assert site.setup_link() == link  # it derives from the secret key, which was kept
        assert (tmp_path / "data/secret-key").stat().st_mode & 0o077 == 0


def test_several_web_processes_and_workers_share_one_site(tmp_path):
    with new_site(tmp_path, "--no-worker") as first:
        with Site(tmp_path / "second", "--no-worker", env=first.env) as second:
            owner = first.client("owner", admin=True)
            project = owner.create_project(["cat", "dog"])
            job = owner.start_import(project, "votes", VOTES.encode())
            assert requests.get(f"{second.url}/health/", timeout=30).status_code == 503
            workers = [subprocess.Popen([*first.command, "worker"], env=first.env) for _ in "ab"]
            try:
                elsewhere = Client(second.url, owner.token)
                elsewhere.finished(job)
                assert elsewhere.aggregate(project)["vote_count"] == 8
            finally:
                for worker in workers:
                    worker.terminate()
                    assert worker.wait(60) == 0


def test_behind_a_tls_proxy_the_deployment_check_is_clean(tmp_path):
    with new_site(tmp_path, "--no-worker", env={"TALLYARD_URL": "https://labels.example"}) as site:
        assert "no issues" in site.manage("check", "--deploy", "--fail-level", "WARNING")
        proxied = {"Host": "labels.example", "X-Forwarded-Proto": "https"}
        page = requests.get(
            f"{site.url}/login/", headers=proxied, allow_redirects=False, timeout=30
        )
        assert page.status_code == 200
        assert "Secure" in page.headers["Set-Cookie"]
        plain = requests.get(f"{site.url}/login/", allow_redirects=False, timeout=30)
        assert plain.status_code == 301
