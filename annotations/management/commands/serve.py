import signal
import warnings
from argparse import ArgumentParser
from contextlib import suppress
from importlib import import_module
from typing import Any

import waitress
from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from aggregator import limits
from annotations.accounts.setup import setup_path
from annotations.demo.project import add_demo, wait_for
from annotations.migrating import migrate
from annotations.models import Queue
from annotations.site.workers import supervised_workers

THREADS = 8


class Command(BaseCommand):
    help = "Bring the database up to date, then start the web server and its workers."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="add the demo project, once")
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--no-worker", action="store_true", help="start the web server alone")

    def handle(self, *, demo: bool, host: str, port: int, no_worker: bool, **_: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if host not in ("127.0.0.1", "localhost", "::1") and not settings.PUBLIC_URL:
            # People reach the machine by names that it cannot know. No link is ever mailed.
            settings.ALLOWED_HOSTS.append("*")
        server = listen(host, port)
        migrate()
        with suppress(KeyboardInterrupt), supervised_workers([] if no_worker else Queue.values):
            if demo and (run := add_demo()) and not no_worker:
                self.stdout.write("Building the demo project…")
                wait_for(run)
            # Load every page's code, and Celery, before the first visitor comes.
            get_resolver().check()
            import_module("annotations.jobs.broker")
            self.announce(host, getattr(server, "effective_port", port))
            server.run()

    def announce(self, host: str, port: int) -> None:
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]", "::1": "[::1]"}.get(host, host)
        address = settings.PUBLIC_URL or f"http://{shown}:{port}"
        self.stdout.write(f"Tallyard is running at {address}/ with its data in {settings.DATA_DIR}")
        if path := setup_path():
            self.stdout.write(f"Create the site admin with this one-time link: {address}{path}")
        self.stdout.flush()


def listen(host: str, port: int) -> Any:
    warnings.filterwarnings("ignore", "No directory at")  # WhiteNoise, about STATIC_ROOT
    proxy = {
        "trusted_proxy": settings.TRUSTED_PROXY,
        "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
    }
    try:
        return waitress.create_server(
            get_wsgi_application(),
            host=host,
            port=port,
            threads=THREADS,
            connection_limit=1000,
            asyncore_use_poll=True,
            max_request_body_size=limits.MAX_FILE_BYTES + 2**20,
            ident="Tallyard",
            **(proxy if settings.PUBLIC_URL else {}),
        )
    except (OSError, ValueError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port} ({error}). Try --port.") from error
