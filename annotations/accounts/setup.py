"""The one-time link that creates the first site admin."""

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.crypto import salted_hmac


def setup_path() -> str | None:
    """The link, for as long as no site admin can log in."""
    admins = User.objects.filter(is_superuser=True)
    if admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists():
        return None
    secret = salted_hmac("first site admin", "", algorithm="sha256").hexdigest()[:40]
    return reverse("setup", args=[secret])
