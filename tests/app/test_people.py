from django.test import Client
from django.utils import timezone

from annotations.models import Invite, Member

NEWCOMER = {"username": "newcomer", "password": "a long test password"}


def invite(cast, **body):
    return cast.admin.send(f"{cast.api}invites/", **body).json()


def test_an_invite_lets_someone_join_with_a_name_and_password(cast):
    visitor = Client()
    assert visitor.post(invite(cast, role="reviewer")["url"], NEWCOMER).url == cast.pages
    assert visitor.get(cast.api).json()["role"] == "reviewer"


def test_an_invite_never_takes_over_an_account_or_lowers_a_role(cast):
    url = invite(cast)["url"]
    assert "is taken" in Client().post(url, NEWCOMER | {"username": "Admin"}).text
    cast.admin.post(url)
    assert cast.admin.get(cast.api).json()["role"] == "admin"


def test_expired_and_revoked_invites_let_no_one_in(cast):
    expired, revoked = invite(cast), invite(cast, days=None)
    Invite.objects.filter(id=expired["id"]).update(expires_at=timezone.now())
    assert Client().get(revoked["url"]).status_code == 200
    cast.admin.delete(f"{cast.api}invites/{revoked['id']}/")
    for link in (expired, revoked):
        assert Client().post(link["url"], NEWCOMER).status_code == 404


def test_adding_a_member_needs_an_account_and_never_resets_its_password(cast):
    members = f"{cast.api}members/"
    assert "no account" in cast.admin.send(members, username="nobody").json()["detail"]
    assert cast.admin.send(members, **NEWCOMER).status_code == 201
    assert cast.admin.send(members, **NEWCOMER).status_code == 400


def test_removing_someone_keeps_their_votes(cast):
    cast.upload("items", "item,text\na,Purrs\n")
    cast.annotator.send(f"{cast.api}next/")
    cast.annotator.send(f"{cast.api}votes/", item="a", label="cat")
    member = Member.objects.get(user=cast.annotator.user)
    cast.admin.post(f"{cast.pages}people/{member.pk}/remove/")
    assert cast.annotator.get(cast.api).status_code == 404
    assert cast.votes() == {("a", "annotator"): "cat"}
