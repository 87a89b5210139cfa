"""Label Studio Community, from an environment of its own, to compare with.

Make one with `python -m venv ENV && ENV/bin/pip install label-studio`. It is started as its
README says, on the loopback address, with its analytics, error reports and version check off.
"""

import os
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self
from xml.sax.saxutils import quoteattr

import requests

from benchmarks.site import Client, free_port, wait_for

OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}
# Its API cannot give out another account's token.
ADD_ACCOUNTS = """
import sys
from label_studio.server import _setup_env
_setup_env()
from organizations.models import Organization
from users.models import User
team = Organization.objects.first()
for name in sys.argv[1:]:
    user = User.objects.create_user(email=name + "@example.org", active_organization=team)
    team.add_user(user)
    print("token", user.auth_token.key)
"""


class LabelStudio:
    """As a context manager it runs the server. `owner` is then its admin's client."""

    def __init__(self, environment: Path, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.programs, self.folder, self.port = environment.resolve() / "bin", folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        settings = {**OFFLINE, "BASE_DATA_DIR": str(folder), "LOG_LEVEL": "WARNING"}
        self.env = {f"LABEL_STUDIO_{name}": value for name, value in settings.items()}
        self.env |= {"PATH": os.environ["PATH"], "HOME": str(folder)}
        self.owner = LabelStudioClient(self.url, os.urandom(20).hex())
        self.log = folder / "server.log"

    def __enter__(self) -> Self:
        command = [
            *(str(self.programs / "label-studio"), "start", "--no-browser"),
            *("--internal-host", "127.0.0.1", "--port", str(self.port)),
            *("--username", "owner@example.org", "--password", os.urandom(12).hex()),
            *("--user-token", self.owner.token, "--enable-legacy-api-token"),
        ]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command, env=self.env, cwd=self.folder, stdout=log, stderr=log
            )
        try:
            wait_for(self.answers, 900)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait(60)

    def answers(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError(self.log.read_text())
        with suppress(requests.ConnectionError):
            return self.owner.get("").ok
        return False

    def tokens(self, names: Sequence[str]) -> list[str]:
        """New accounts' tokens. Every account can label in every project."""
        command = [str(self.programs / "python"), "-c", ADD_ACCOUNTS, *names]
        with self.log.open("a") as log:
            printed = subprocess.check_output(
                command, env=self.env, cwd=self.folder, stderr=log, text=True
            )
        return [line.split()[1] for line in printed.splitlines() if line.startswith("token ")]


class LabelStudioClient(Client):
    """Its addresses also start with /api/projects/. Items have the one field `text`."""

    def create_project(self, classes: Sequence[str], **settings: Any) -> int:
        choices = "".join(f"<Choice value={quoteattr(name)}/>" for name in classes)
        layout = (
            '<View><Text name="text" value="$text"/>'
            f'<Choices name="label" toName="text">{choices}</Choices></View>'
        )
        overlap = settings.get("votes_per_item", 1)
        return self.post("", title="Project", label_config=layout, maximum_annotations=overlap)[
            "id"
        ]

    def import_file(self, project: int, data: bytes, name: str = "file.csv") -> Any:
        """A CSV file of items, or a JSON list of tasks, which may have `annotations`."""
        return self.request("POST", f"{project}/import", files={"file": (name, data)}).json()

    def export(self, project: int, kind: str = "CSV") -> bytes:
        return self.get(f"{project}/export?exportType={kind}").content


def annotation(label: str) -> dict[str, Any]:
    """One vote, to post to a task or to list among an imported task's `annotations`."""
    choice = {"from_name": "label", "to_name": "text", "type": "choices"}
    return {"result": [{**choice, "value": {"choices": [label]}}]}
