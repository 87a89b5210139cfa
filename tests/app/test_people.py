from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotations.accounts.resetting import password_reset_path
from annotations.models import Invite, Member
from tests.app.cast import Person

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


def test_links_that_give_power_end_with_their_makers_own(cast):
    maker = cast.member("maker", "admin")
    links = [
        maker.send(f"{cast.api}invites/", role=role).json()["url"]
        for role in ("admin", "annotator")
    ]
    cast.admin.send(f"{cast.api}members/", username="maker", role="reviewer")
    assert [cast.outsider.get(link).status_code for link in links] == [404, 200]

    link = password_reset_path(cast.site_admin.user)
    other = Person("other", site_admin=True).user
    cast.site_admin.post(f"/accounts/{other.pk}/standing/", {"standing": "disabled"})
    assert "This link has been used" in cast.anonymous.get(link, follow=True).text


def test_an_older_page_gives_no_role_back(cast):
    member = Member.objects.get(user=cast.annotator.user)
    form = {"was": "reviewer", "role": "reviewer"}
    assert (
        cast.admin.post(reverse("change-role", args=[cast.project.pk, member.pk]), form).status_code
        == 400
    )
