from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password

from aggregator.errors import InputError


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
    user.is_superuser, user.is_active = site_admin, active
    user.save(update_fields=["is_superuser", "is_active"])
