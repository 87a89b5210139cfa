"""One slip of a finger does nothing, or does it once."""

import pytest
from playwright.sync_api import expect

from tests.live.desk import PHONE
from tests.live.sites import PASSWORD


def test_going_through_a_list_chooses_nothing(site_admin, desk):
    admin, name = site_admin, desk(project=site_admin.project, name="aaa").name
    for path, label, value in (
        ("people/", f"Role of {name}", "annotator"),
        ("../../accounts/", f"Standing of {name}", "regular"),
    ):
        page = admin.go(path)
        page.get_by_label(label, exact=True).press("ArrowDown")
        page.wait_for_load_state("networkidle")
        expect(admin.go(path).get_by_label(label, exact=True)).to_have_value(value)


def test_adding_an_admin_again_leaves_their_role(desk):
    desk = desk(role="admin")
    desk.go("people/").get_by_label("Username").first.fill(desk.name)
    desk.click("Add to the project")
    desk.says("in the project already, with the admin role")


def test_a_double_tap_labels_one_item(desk):
    desk = desk(PHONE).open()
    box = desk.page.get_by_role("button", name="cat").bounding_box()
    for _ in range(2):
        desk.page.touchscreen.tap(box["x"] + 20, box["y"] + 20)
    assert desk.votes() == [("i0", "cat")]


def test_a_double_click_acts_once(site_admin, owner, new_page):
    admin, page = site_admin, site_admin.page
    page.goto(f"{admin.site.url}/projects/new/")
    page.get_by_label("Name", exact=True).fill("Clicked twice")
    page.get_by_label("Classes").fill("a\nb")
    admin.click("Create project", click_count=2, delay=30)
    page.wait_for_url("**/data/")
    assert [each["name"] for each in owner.get("").json()].count("Clicked twice") == 1

    admin.go("people/")
    admin.click("Make a link")
    guest = new_page()
    guest.goto(page.locator("#secret").input_value())
    guest.get_by_label("Username").fill("hasty")
    guest.get_by_label("Password").fill(PASSWORD)
    guest.get_by_role("button", name="Join").dblclick(delay=30)
    expect(guest.locator("#item")).to_contain_text("Text 0")

    admin.go("people/").get_by_role("row", name="hasty").get_by_text("Remove").dblclick(delay=30)
    admin.says("hasty is removed")
    assert [each["username"] for each in admin.api("members/")] == ["owner", admin.name]


@pytest.mark.parametrize(
    ("path", "button"), [("people/", "Make a link"), ("../../account/", "Create a token")]
)
def test_reloading_makes_no_second_secret(desk, path, button):
    desk = desk(role="admin")
    page = desk.go(path)
    for field in page.get_by_label("What is it for?").all():
        field.fill("A script")
    desk.click(button)
    expect(page.locator("#secret")).to_be_visible()
    page.reload()
    expect(page.get_by_role("button", name="Revoke")).to_have_count(1)


def test_typing_a_class_is_never_a_command(desk):
    desk = desk(classes=["finch", "duck", *(f"Bird {n}" for n in range(12))]).open()
    for number, name in enumerate(["finch", "duck", "finch"], 1):
        if name == "finch":
            desk.click("History")
        desk.press("Escape")
        desk.page.keyboard.type(name)
        desk.press("Enter", then=f"Text {number}")
    assert desk.votes() == [("i0", "finch"), ("i1", "duck"), ("i2", "finch")]
    assert desk.api("review/")["count"] == 0


def test_digits_keep_their_own_keys_beside_other_classes(desk):
    desk = desk(classes=["0", "1", "2", "3", "N/A"]).open()
    desk.press("2", then="Text 1")
    desk.press("4", then="Text 2")
    assert desk.votes() == [("i0", "2"), ("i1", "N/A")]


def test_a_double_tap_never_reaches_what_comes_under_the_finger(desk):
    desk = desk(PHONE, classes=[f"Bird {n}" for n in range(30)]).open()

    def tap_twice(target):
        box = target.bounding_box()
        for _ in range(2):
            desk.page.touchscreen.tap(box["x"] + 20, box["y"] + box["height"] / 2)

    desk.page.get_by_label("Find a class").fill("Bird 29")
    tap_twice(desk.page.get_by_role("option"))
    assert desk.votes() == [("i0", "Bird 29")]
    desk.click("Flag")
    tap_twice(desk.page.get_by_role("dialog").get_by_role("button", name="Flag", exact=True))
    assert desk.votes() == [("i0", "Bird 29")]


def test_a_deletion_asks_again_if_more_would_go_than_it_said(desk, owner):
    desk = desk(role="admin")
    desk.go("settings/").get_by_role("link", name="Delete", exact=True).first.click()
    owner.post(f"{desk.project}/votes/", item="i0", label="cat")
    desk.click("Delete for good")
    desk.says("Nothing was deleted")
    desk.click("Delete for good")
    desk.page.wait_for_url("**/settings/")
    assert desk.api()["classes"] == ["dog"]
