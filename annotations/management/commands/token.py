from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError

from annotations.accounts.actions import create_account, find_account
from annotations.accounts.tokens import issue_token
from annotations.migrating import migrate


class Command(BaseCommand):
    help = "Print a new API token for an account. Only its hash is stored."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--create", action="store_true", help="create the account if need be")
        parser.add_argument("--admin", action="store_true", help="make it a site admin")

    def handle(self, *, name: str, create: bool, admin: bool, **_: Any) -> None:
        migrate()
        if not (user := find_account(name)):
            if not create:
                raise CommandError(f"There is no account named {name!r}. Add --create to make it.")
            user = create_account(username=name)
        if admin:
            User.objects.filter(pk=user.pk).update(is_superuser=True)
        self.stdout.write(issue_token(user=user, name="command line"))
