"""What a page says is so."""

from playwright.sync_api import expect

from tests.live.desk import TEXTS, VOTES
from tests.live.sites import PASSWORD


def test_a_budget_holds_without_adaptive_voting_and_both_sides_are_told(desk):
    desk = desk(role="admin", votes_per_item=3)
    desk.go("settings/").get_by_label("Budget").fill("2")
    desk.click("Save settings")
    desk.says("The settings are saved")
    desk.open().press("1", then="Text 1")
    desk.press("1")
    desk.says("all the votes that its budget allows")
    desk.go("overview/")
    desk.says("The budget of 2 votes is spent")


def test_a_pause_has_its_reason_on_every_page_that_it_concerns(desk, owner):
    items = b"item,text,gold\ng,Purrs,cat\nw,Work,\n"
    person = desk(items=items, qualifying_items=1, min_gold_score=0.9).open()
    person.press("2")
    person.click("Continue")
    person.says("differed from the known answers")
    admin = desk(project=person.project, role="admin")
    admin.go("overview/")
    admin.says("1 annotator is paused")
    (annotator,) = admin.api("agreement/")["annotators"]
    owner.request("PUT", f"{admin.project}/annotators/{annotator['id']}/", json={"excluded": True})
    admin.go("people/")
    admin.click(f"Resume {person.name}")
    admin.says("but cannot label: they are excluded")
    person.open().says("An admin has excluded you")


def test_a_page_opened_before_the_import_ends_well_and_more_people_are_asked_for(desk, owner):
    desk = desk(items=None, role="admin", votes_per_item=2).open()
    desk.says("No items yet")
    owner.upload(desk.project, "items", b"item,text\na,The only one\n")
    expect(desk.item).to_contain_text("The only one")
    desk.press("1")
    desk.says("Some items still need votes from other people")
    desk.go("overview/")
    desk.says("The project needs more people")


def test_after_back_the_filters_show_what_is_applied(desk, owner):
    desk = desk(role="admin", items=TEXTS)
    owner.upload(desk.project, "votes", VOTES)
    owner.aggregate(desk.project)
    label = desk.go("items/").get_by_label("Label", exact=True)
    label.select_option("dog")
    desk.says("6 items")
    desk.page.go_back()
    desk.says("12 items")
    expect(label).to_have_value("")
    expect(desk.page.get_by_role("link", name="Confusions")).to_be_visible()


def test_a_form_sent_after_the_session_ended_leads_back_to_its_page(desk):
    desk = desk(role="admin")
    page = desk.go("people/")
    page.context.clear_cookies(name="sessionid")
    desk.click("Make a link")
    desk.says("that was not done")
    page.get_by_label("Username").fill(desk.name)
    page.get_by_label("Password").fill(PASSWORD)
    desk.click("Log in")
    page.wait_for_url("**/people/")
    desk.click("Make a link")
    expect(page.get_by_role("row", name="number")).to_contain_text("UTC")
    assert desk.go("invites/").url.endswith("/people/")
