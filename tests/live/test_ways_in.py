"""What ends someone's access ends all of it, and what gives it back does."""

import pytest
import requests
from playwright.sync_api import expect

from tests.live.sites import PASSWORD

NEW_PASSWORD = "quite another password"


def attempt(page, site, name, password):
    page.goto(f"{site.url}/login/")
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Log in").click()


def test_a_reset_ends_tokens_links_sessions_and_the_lockout(site, site_admin, desk, new_page):
    person, page = desk(name="aaa"), new_page()
    script = site.client(person.name)
    for _ in range(5):
        attempt(page, site, person.name, "a wrong guess")
    expect(page.get_by_text("Too many attempts")).to_be_visible()
    links = []
    for _ in range(2):
        row = site_admin.go("../../accounts/").get_by_role("row", name=f"{person.name} ")
        row.get_by_role("button", name="Reset link").click()
        links.append(site_admin.page.locator("#secret").input_value())

    page.goto(links[1])
    for field in page.locator("input[type=password]").all():
        field.fill(NEW_PASSWORD)
    page.get_by_role("button", name="Save the password").click()
    expect(page.get_by_text("Your API tokens are revoked")).to_be_visible()
    for link in links:
        page.goto(link)
        expect(page.get_by_text("This link has been used")).to_be_visible()
    with pytest.raises(requests.HTTPError, match="401"):
        script.get("")
    assert "/login/" in person.go("label/").url
    attempt(page, site, person.name, NEW_PASSWORD)
    page.wait_for_url(f"{site.url}/")


def test_a_removed_reviewer_does_not_return_through_their_invite(desk, new_page):
    admin, guest = desk(role="admin"), new_page()
    admin.go("people/").locator("[name=invite-role]").select_option("reviewer")
    admin.click("Make a link")
    link = admin.page.locator("#secret").input_value()
    guest.goto(link)
    guest.get_by_label("Username").fill("returner")
    guest.get_by_label("Password").fill(PASSWORD)
    guest.get_by_role("button", name="Join").click()
    guest.wait_for_url("**/review/")
    admin.go("people/").get_by_role("row", name="returner").get_by_text("Remove").click()
    admin.says("is removed")
    guest.goto(link)
    guest.get_by_role("button", name="Join as returner").click()
    expect(guest.get_by_text("You were removed after this link was made")).to_be_visible()
    assert "returner" not in str(admin.api("members/"))


def test_a_disabled_account_is_told_so_and_marked(site, site_admin, desk, new_page):
    name, page = desk(project=site_admin.project, name="aaa").name, new_page()
    site_admin.go("../../accounts/").get_by_label(f"Standing of {name}", exact=True).select_option(
        "disabled"
    )
    site_admin.click(f"Save the standing of {name}")
    site_admin.says("is now disabled")
    expect(site_admin.go("people/").get_by_role("row", name=name)).to_contain_text("disabled")
    for password, said in (("a wrong guess", "do not match"), (PASSWORD, "account is disabled")):
        attempt(page, site, name, password)
        expect(page.get_by_role("alert")).to_contain_text(said)
