from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone

from aggregator.errors import InputError
from annotations.accounts.actions import create_account, find_account
from annotations.accounts.tokens import digest, new_secret
from annotations.database import writing
from annotations.models import Invite, Member, Project, Role
from annotations.queue import counts


def add_member(*, project: Project, username: str, role: str, password: str = "") -> Member:
    """Give an account a role. With a password, create the account first."""
    if password:
        user = create_account(username=username, password=password)
    elif not (user := find_account(username)):  # type: ignore[assignment]
        raise InputError(
            f"There is no account named {username}. Give a password to create it, "
            "or send an invite link."
        )
    member, _ = Member.objects.update_or_create(project=project, user=user, defaults={"role": role})
    return member


def remove_member(*, member: Member) -> None:
    """Their votes stay."""
    with writing():
        member.delete()
        counts.member_left(member.project, member.user)


def create_invite(*, project: Project, role: str, days: int | None) -> str:
    """The secret for its link, which anyone who has it can use until it expires or is revoked."""
    secret = new_secret()
    expires_at = timezone.now() + timedelta(days=days) if days else None
    Invite.objects.create(project=project, role=role, digest=digest(secret), expires_at=expires_at)
    return secret


def revoke_invite(*, invite: Invite) -> None:
    invite.delete()


def open_invite(secret: str) -> Invite | None:
    invites = Invite.objects.filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()))
    return invites.filter(digest=digest(secret), project__deleted=False).first()


def accept_invite(*, invite: Invite, user: User) -> None:
    """An invite never lowers a role."""
    member, _ = Member.objects.get_or_create(
        project=invite.project, user=user, defaults={"role": invite.role}
    )
    member.role = max(member.role, invite.role, key=Role.values.index)
    member.save()
