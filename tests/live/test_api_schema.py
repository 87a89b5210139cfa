import os
import subprocess
import sys

from tests.app.cast import VOTES
from tests.live.sites import log_in, member, new_site

EXAMPLES = os.environ.get("TALLYARD_FUZZ_EXAMPLES", "12")


def test_the_spec_is_valid_and_complete(site):
    assert "/api/projects/" in site.manage("spectacular", "--validate", "--fail-on-warn")


def test_the_reference_page_draws(site, owner, new_page):
    member(owner, owner.create_project(["a"]), "api-reader")
    log_in(page := new_page(), site, "api-reader")
    page.goto(f"{site.url}/api/docs/")
    page.locator(".opblock").first.wait_for()
    assert page.errors == []


def test_no_generated_request_gives_a_server_error(tmp_path):
    with new_site(tmp_path) as site:
        owner = site.client("owner", admin=True)
        project = owner.create_project(["cat", "dog"])
        owner.upload(project, "votes", VOTES.encode())
        owner.aggregate(project)
        (tmp_path / "schemathesis.toml").write_text(f"[parameters]\nproject_id = {project}\n")
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/api/schema/"]
        options = {
            "--header": f"Authorization: Token {owner.token}",
            "--checks": "not_a_server_error,response_schema_conformance",
            "--phases": "fuzzing",
            "--max-examples": EXAMPLES,
            "--seed": "1",
            "--suppress-health-check": "all",
            "--exclude-operation-id": "delete_project",
        }
        command += [part for pair in options.items() for part in pair]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        assert "Traceback" not in site.log.read_text()
