from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from aggregator.errors import InputError
from annotations.accounts.actions import create_account, find_account, revoke_invites_of
from annotations.accounts.tokens import digest, new_secret
from annotations.models import Demotion, Invite, Member, Project, Role
from annotations.queue import counts
from annotations.votes.lock import locked

rank = Role.values.index


def add_member(*, project: Project, username: str, role: str, password: str = "") -> Member:
    """With a password, create the account first."""
    if member := find_member(project, username):
        raise InputError(f"{member.user} is in the project already, with the {member.role} role.")
    if password:
        user = create_account(username=username, password=password)
    elif not (user := find_account(username)):  # type: ignore[assignment]
        raise InputError(
            f"There is no account named {username}. Give a password to create it, "
            "or send an invite link."
        )
    return Member.objects.get_or_create(project=project, user=user, defaults={"role": role})[0]


def find_member(project: Project, username: str) -> Member | None:
    user = find_account(username)
    return Member.objects.filter(project=project, user=user).first() if user else None


def change_role(*, member: Member, role: str) -> None:
    with locked(member.project_id):
        if rank(role) < rank(member.role):
            record_demotion(member)
        member.role = role
        Member.objects.filter(pk=member.pk).update(role=role)


def remove_member(*, member: Member) -> None:
    """Their votes stay."""
    with locked(member.project_id):
        record_demotion(member)
        member.delete()
        counts.member_left(member.project, member.user)


def record_demotion(member: Member) -> None:
    now = {"at": timezone.now()}
    Demotion.objects.update_or_create(project=member.project, user=member.user, defaults=now)
    revoke_invites_of(member.user, project=member.project)


def create_invite(*, project: Project, by: User, role: str, days: int | None) -> tuple[Invite, str]:
    """With the secret for its link, which works until it expires or is revoked."""
    secret = new_secret()
    expires_at = timezone.now() + timedelta(days=days) if days else None
    fields = {"role": role, "digest": digest(secret), "expires_at": expires_at, "made_by": by}
    return Invite.objects.create(project=project, **fields), secret


def revoke_invite(*, invite: Invite) -> None:
    invite.delete()


def open_invites() -> QuerySet[Invite]:
    unexpired = Q(expires_at=None) | Q(expires_at__gt=timezone.now())
    return Invite.objects.filter(unexpired, project__deleted=False)


def open_invite(secret: str) -> Invite | None:
    return open_invites().filter(digest=digest(secret)).first()


def accept_invite(*, invite: Invite, user: User) -> str:
    """Returns their role. An invite lowers none, and gives back none that was taken away since."""
    who = {"project": invite.project, "user": user}
    with locked(invite.project_id):
        member = Member.objects.filter(**who).first()
        demoted = Demotion.objects.filter(**who, at__gte=invite.created_at).exists()
        if demoted and not member:
            raise InputError("You were removed after this link was made. Ask for a new one.")
        if not member:
            return Member.objects.create(**who, role=invite.role).role
        if not demoted and rank(invite.role) > rank(member.role):
            change_role(member=member, role=invite.role)
        return member.role
