"""A real `manage.py serve` in a folder of its own, and a client for its API."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

import requests

ROOT = Path(__file__).resolve().parent.parent
Found = TypeVar("Found")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(check: Callable[[], Found | None], seconds: float = 120) -> Found:
    deadline = time.monotonic() + seconds
    while not (found := check()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"nothing after {seconds} s")
        time.sleep(0.03)
    return found


def as_csv(header: str, rows: Iterable[Sequence[object]]) -> bytes:
    """For cells that need no quotes."""
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]).encode()


class Site:
    command = [sys.executable, str(ROOT / "manage.py")]

    def __init__(self, folder: Path, *options: str, env: Mapping[str, str] | None = None) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.options, self.port = folder, options, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {**os.environ, "TALLYARD_DATA_DIR": str(folder / "data"), **(env or {})}
        self.log = folder / "serve.log"

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        command = [*self.command, "serve", "--port", str(self.port), *self.options]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command, env=self.env, cwd=self.folder, stdout=log, stderr=log
            )
        wait_for(lambda: "is running" in self.log.read_text() or self.process.poll() is not None)
        if self.process.poll() is not None:
            raise RuntimeError(self.log.read_text())

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        self.process.send_signal(how)
        self.process.wait(60)

    def manage(self, *arguments: str) -> str:
        command = [*self.command, *arguments]
        done = subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    def setup_link(self) -> str:
        return wait_for(lambda: re.search(r"http\S+/setup/\S+", self.log.read_text()))[0]

    def client(self, name: str, *, admin: bool = False) -> "Client":
        token = self.manage("token", name, "--create", *(["--admin"] if admin else []))
        return Client(self.url, token.strip())

    def tokens(self, names: Sequence[str]) -> list[str]:
        """New accounts' tokens, from one process in place of one each."""
        script = (
            "from django.core.management import call_command\n"
            f"for name in {list(names)!r}: call_command('token', name, '--create')"
        )
        return self.manage("shell", "-v0", "-c", script).split()


class Client:
    """Paths are relative to /api/projects/. Any status of 400 or more raises."""

    def __init__(self, url: str, token: str) -> None:
        self.url, self.token = f"{url}/api/projects/", token
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.headers["Authorization"] = f"Token {token}"

    def request(self, method: str, path: str, **options: Any) -> requests.Response:
        reply = self.session.request(method, self.url + path, timeout=600, **options)
        if not reply.ok:
            raise requests.HTTPError(f"{reply.status_code} {reply.text[:500]}", response=reply)
        return reply

    def get(self, path: str) -> requests.Response:
        return self.request("GET", path)

    def post(self, path: str, **body: Any) -> Any:
        return self.request("POST", path, json=body).json()

    def create_project(self, classes: Sequence[str], **settings: Any) -> int:
        return self.post("", **{"name": "Project", "classes": list(classes), **settings})["id"]

    def start_import(
        self, project: int, kind: str, data: bytes, name: str = "file.csv", **options: Any
    ) -> str:
        """The job's path."""
        path, form = f"{project}/imports/", {"kind": kind, **options}
        job = self.request("POST", path, data=form, files={"file": (name, data)}).json()
        return f"{path}{job['id']}/"

    def upload(self, project: int, kind: str, data: bytes, **options: Any) -> Any:
        return self.finished(self.start_import(project, kind, data, **options))

    def aggregate(self, project: int, **body: Any) -> Any:
        return self.finished(f"{project}/runs/{self.post(f'{project}/runs/', **body)['id']}/")

    def ended(self, job_path: str) -> Any:
        def once() -> Any:
            job = self.get(job_path).json()
            return job if job["state"] not in ("queued", "running") else None

        return wait_for(once, 900)

    def finished(self, job_path: str) -> Any:
        if (job := self.ended(job_path))["state"] == "failed":
            raise RuntimeError(job["error"])
        return job
