import signal
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.core.management import BaseCommand

from annotations.migrating import migrate
from annotations.models import Queue
from annotations.site.workers import supervised_workers


class Command(BaseCommand):
    help = "Start a worker for each queue, and restart any that stops."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queue", choices=Queue.values, help="serve this queue alone")

    def handle(self, *, queue: str | None, **_: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        migrate()
        with suppress(KeyboardInterrupt), supervised_workers([queue] if queue else Queue.values):
            signal.pause()
