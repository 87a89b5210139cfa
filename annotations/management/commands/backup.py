from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from annotations.backups.archive import back_up


class Command(BaseCommand):
    help = "Save the database and the media to one zip, changing nothing. The server can run on."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **_: Any) -> None:
        try:
            back_up(file)
        except OSError as error:
            raise CommandError(f"No backup was written: {error}") from error
        self.stdout.write(f"Saved {file}")
