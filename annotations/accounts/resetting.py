"""Links that set a new password. Whoever had the old one keeps nothing."""

from typing import Any

from axes.utils import reset as end_lockout
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from annotations.accounts.tokens import new_secret
from annotations.models import ApiToken, ResetLink


class LatestLinkOnly(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        latest = ResetLink.objects.filter(user=user).values_list("nonce", flat=True).first()
        return super()._make_hash_value(user, timestamp) + (latest or "")


reset_tokens = LatestLinkOnly()


def password_reset_path(user: User) -> str:
    """It works once, for three days, and until another is made."""
    ResetLink.objects.update_or_create(user=user, defaults={"nonce": new_secret()})
    account = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("reset-password", args=[account, reset_tokens.make_token(user)])


def void_links() -> None:
    ResetLink.objects.update(nonce=new_secret())


def after_reset(user: User) -> int:
    """Sessions and links end with the password itself. Returns how many tokens this revoked."""
    end_lockout(username=user.username)
    return ApiToken.objects.filter(user=user).delete()[0]
