from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError

from annotations.accounts.actions import find_account
from annotations.accounts.resetting import password_reset_path
from annotations.migrating import migrate


class Command(BaseCommand):
    help = "Print a link at which an account's password can be set, once and for three days."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--port", type=int, default=8000, help="without TALLYARD_URL")

    def handle(self, *, name: str, port: int, **_: Any) -> None:
        migrate()
        if not (user := find_account(name)):
            admins = User.objects.filter(is_superuser=True).values_list("username", flat=True)
            known = ", ".join(admins) or "none"
            raise CommandError(f"There is no account named {name!r}. The site admins: {known}.")
        site = settings.PUBLIC_URL or f"http://127.0.0.1:{port}"
        self.stdout.write(site + password_reset_path(user))
