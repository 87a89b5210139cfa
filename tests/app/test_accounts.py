import re
from io import StringIO

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.test import Client

from annotations.accounts.actions import create_account
from annotations.accounts.setup import setup_path
from annotations.models import ApiToken

PASSWORD = "a long test password"


def shown_secret(reply):
    return re.search(r'class="secret" value="([^"]+)"', reply.text)[1]


def log_in(name, password):
    return Client().post("/login/", {"username": name, "password": password})


def test_the_setup_link_works_once(db, client):
    link = setup_path()
    assert client.post("/setup/guess/", {"username": "a", "password": PASSWORD}).status_code == 404
    assert "too common" in client.post(link, {"username": "a", "password": "password"}).text
    assert client.post(link, {"username": "first", "password": PASSWORD}).url == "/"
    assert Client().post(link, {"username": "second", "password": PASSWORD}).status_code == 404
    assert list(User.objects.values_list("username", "is_superuser")) == [("first", True)]


def test_logins_are_rate_limited_in_any_letter_case(db):
    create_account(username="someone", password=PASSWORD)
    assert log_in("Someone", PASSWORD).status_code == 302
    for name in ["someone", "Someone", "SOMEONE", "someOne", "sOmeone"]:
        log_in(name, "wrong")
    assert log_in("someone", PASSWORD).status_code == 429


def test_tries_during_a_lockout_do_not_lengthen_it(db):
    create_account(username="someone", password=PASSWORD)
    for _ in range(5):
        log_in("someone", "wrong")
    began = AccessAttempt.objects.get().attempt_time
    assert [log_in("someone", each).status_code for each in ("wrong", PASSWORD)] == [429, 429]
    assert AccessAttempt.objects.get().attempt_time == began


def test_a_token_is_stored_hashed_and_can_be_revoked(cast):
    secret = shown_secret(cast.admin.post("/account/", {"name": "script"}, follow=True))
    token, script = ApiToken.objects.get(), Client(headers={"Authorization": f"Token {secret}"})
    assert secret not in str(vars(token))
    cast.outsider.post(f"/account/tokens/{token.pk}/revoke/")
    assert script.get(cast.api).status_code == 200
    cast.admin.post(f"/account/tokens/{token.pk}/revoke/")
    assert script.get(cast.api).status_code == 401


def test_a_disabled_account_loses_its_session_and_tokens(cast):
    secret = shown_secret(cast.admin.post("/account/", {"name": "script"}, follow=True))
    cast.site_admin.post(f"/accounts/{cast.admin.user.pk}/standing/", {"standing": "disabled"})
    assert cast.admin.get("/").url.startswith("/login/")
    assert Client().get(cast.api, headers={"Authorization": f"Token {secret}"}).status_code == 401


def test_only_a_site_admin_issues_a_reset_link_and_it_works_once(cast):
    path = f"/accounts/{cast.annotator.user.pk}/reset-link/"
    assert cast.admin.post(path).status_code == 403
    link, visitor = shown_secret(cast.site_admin.post(path, follow=True)), Client()
    visitor.post(visitor.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert log_in("annotator", PASSWORD).status_code == 302
    assert "has been used" in Client().get(link).text


def test_the_token_command(transactional_db):
    with pytest.raises(CommandError, match="--create"):
        call_command("token", "script")
    call_command("token", "script", "--create", "--admin", stdout=(printed := StringIO()))
    script = Client(headers={"Authorization": f"Token {printed.getvalue().strip()}"})
    body = {"name": "New", "classes": ["a", "b"], "votes_per_item": 2}
    assert script.post("/api/projects/", body, "application/json").json()["classes"] == ["a", "b"]


def test_pages_carry_a_content_security_policy(db, client):
    assert "script-src 'self';" in client.get("/login/")["Content-Security-Policy"] + ";"
