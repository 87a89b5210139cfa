from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password

from aggregator.errors import InputError
from annotations.accounts.resetting import void_links
from annotations.database import writing
from annotations.models import Invite, Role


def find_account(username: str) -> User | None:
    return User.objects.filter(username__iexact=User.normalize_username(username.strip())).first()


def create_account(*, username: str, password: str | None = None, site_admin: bool = False) -> User:
    """Without a password the account can use tokens alone, until it gets a reset link."""
    if find_account(username):
        raise InputError(f"The name {username} is taken.")
    user = User(username=username.strip(), is_superuser=site_admin)
    if password is not None:
        validate_password(password, user)
    user.set_password(password)
    user.full_clean()
    user.save()
    return user


def change_standing(*, user: User, by: User, site_admin: bool, active: bool) -> None:
    if user == by:
        raise InputError("Ask another site admin to change your own account.")
    with writing():
        if user.is_superuser and not (site_admin and active):
            void_links()  # they may have made one for somebody else's account
        if not active or (user.is_superuser and not site_admin):
            revoke_invites_of(user)
        user.is_superuser, user.is_active = site_admin, active
        user.save(update_fields=["is_superuser", "is_active"])


def revoke_invites_of(user: User, **only: Any) -> None:
    """So that they cannot come back under another name. A crowd's link goes on working."""
    Invite.objects.filter(made_by=user, **only).exclude(role=Role.ANNOTATOR).delete()
