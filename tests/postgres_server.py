"""A PostgreSQL server of the test's own, on a free loopback port."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import psycopg

from benchmarks.site import free_port
from tests.needs import program


@contextmanager
def postgres_server():
    """Yields the URL of its first database."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    pg_ctl, port = program(*debian[-1:], "pg_ctl"), free_port()
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def control(*arguments):
            command = [pg_ctl, "--silent", "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True)

        control("initdb", "-o", "-A trust -U postgres -E UTF8 --locale C.UTF-8 --no-sync")
        control("start", "-l", f"{folder}/log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}")
        try:
            yield f"postgres://postgres@127.0.0.1:{port}/postgres"
        finally:
            control("stop", "-m", "immediate")


@contextmanager
def new_database(server_url):
    name = f"tallyard_{uuid4().hex}"
    server = server_url.rpartition("/")[0]
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield f"{server}/{name}"
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
