"""Secrets that are shown once and stored only as hashes."""

import hashlib
import secrets

from django.contrib.auth.models import User
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from annotations.models import ApiToken

# Plain SQL, since every vote runs it.
TOKEN_USER = """
    SELECT u.* FROM auth_user u JOIN annotations_apitoken t ON t.user_id = u.id
    WHERE t.digest = %s AND u.is_active"""


def new_secret() -> str:
    return secrets.token_hex(20)


def digest(secret: str) -> str:
    # A slow hash would add nothing: 160 random bits cannot be guessed.
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_token(*, user: User, name: str) -> str:
    secret = new_secret()
    ApiToken.objects.create(user=user, name=name, digest=digest(secret))
    return secret


def revoke_token(*, user: User, token_id: int) -> None:
    ApiToken.objects.filter(user=user, id=token_id).delete()


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        for user in User.objects.raw(TOKEN_USER, [digest(key)]):
            return user, None
        raise AuthenticationFailed("This token is unknown, or has been revoked.")
