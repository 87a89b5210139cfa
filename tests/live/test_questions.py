"""A project with three questions, from its form to its data set."""

import csv

from playwright.sync_api import expect

from benchmarks.site import wait_for
from tests.live.desk import PHONE, TEXTS

ASKED = {"Pet": "cat\ndog", "Size": "small\nmedium\nlarge", "Mood": "calm\ncross"}
QUESTIONS = [
    {"key": "pet", "classes": ["cat", "dog"]},
    {"key": "breed", "classes": [f"Breed {n}" for n in range(30)]},
    {"key": "mood", "classes": ["calm", "cross"], "optional": True},
]


def test_three_questions_are_labelled_aggregated_reviewed_and_exported(site_admin, desk, owner):
    admin, page = site_admin, site_admin.page
    page.goto(f"{admin.site.url}/projects/new/")
    page.get_by_label("Name", exact=True).fill("Three")
    page.get_by_label("Votes per item").fill("2")
    for number, (prompt, classes) in enumerate(ASKED.items()):
        if number:
            admin.click("Ask something else too")
        page.get_by_label("Question", exact=True).last.fill(prompt)
        page.get_by_label("Classes").last.fill(classes)
    page.get_by_label("Optional").last.check()
    admin.click("Create project")
    page.wait_for_url("**/data/")
    admin.project = int(page.url.split("/")[-3])
    owner.upload(admin.project, "items", b"item,text\n007,Text 0\n7,Text 1\n")

    for first_item, second_item in (("111", ["2", "3", "Enter"]), ("121", ["2", "3", "Enter"])):
        person = desk(project=admin.project).open()
        for key in first_item:
            person.press(key)
        expect(person.item).to_contain_text("Text 1")
        assert person.faults() == []
        for key in second_item:
            person.press(key)
        person.says("All done")
        assert person.page.errors == []

    admin.go("overview/")
    admin.click("Aggregate")
    admin.says("3 questions on 2 items")
    expect(page.locator("table.questions tbody tr")).to_have_count(3)
    expect(page.locator("table.questions")).not_to_contain_text("No results yet")
    assert admin.faults() == []

    page.get_by_role("link", name="Review", exact=True).click()
    page.get_by_role("link", name="Size", exact=True).click()
    expect(page.locator(".subject")).to_contain_text("Text 0")
    admin.press("2")
    admin.says("You labelled 007 as medium")

    page.get_by_role("link", name="Data", exact=True).click()
    with page.expect_download() as download:
        page.get_by_label("Data set as CSV").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    columns = ("item", "text", "pet", "size", "size_status", "mood", "mood_votes")
    assert [[row[name] for name in columns] for row in rows] == [
        ["007", "Text 0", "cat", "medium", "reviewed", "calm", "2"],
        ["7", "Text 1", "dog", "large", "ok", "", "0"],
    ]
    assert page.errors == []


def test_keys_mix_with_a_type_ahead_and_undo_takes_the_whole_screen_back(desk):
    desk = desk(questions=QUESTIONS).open()
    desk.press("2")
    desk.press("Backspace")
    desk.press("1")
    desk.page.keyboard.type("breed 12")
    desk.press("Enter")
    expect(desk.page.locator("output")).to_have_text("Breed 12")
    desk.press("2", then="Text 1")
    assert desk.votes() == [("i0", "Breed 12"), ("i0", "cat"), ("i0", "cross")]
    desk.press("Alt+u", then="Text 0")
    assert desk.votes() == []


def test_a_phone_answers_several_questions_by_taps(desk):
    desk = desk(PHONE, questions=QUESTIONS, items=TEXTS).open()
    desk.page.get_by_role("button", name="dog").tap()
    desk.page.get_by_role("option", name="Breed 29").tap()
    desk.page.get_by_role("button", name="Save").tap()
    expect(desk.item).to_contain_text("Text 1")
    assert desk.votes() == [("i0", "Breed 29"), ("i0", "dog")]
    assert desk.fits() and desk.faults() == []


def test_a_vote_goes_to_the_class_that_was_shown_whatever_is_renamed(desk):
    person = desk(classes=["A", "B"]).open()
    admin = desk(project=person.project, role="admin")
    for row, name in ((1, "C"), (0, "B")):
        admin.go("settings/").get_by_role("link", name="Edit", exact=True).nth(row).click()
        admin.page.get_by_label("Name").fill(name)
        admin.click("Save")
        admin.page.wait_for_url("**/settings/")
    person.press("2")
    person.says("The questions or classes have changed")
    assert wait_for(person.votes) == [("i0", "C")]


def test_an_item_that_comes_back_for_a_new_question_waits_to_be_saved(desk, owner):
    desk = desk(items=b"item,text\na,Text 0\n").open()
    desk.press("1")
    desk.says("All done")
    owner.post(f"{desk.project}/questions/", key="size", classes=["big", "small"])
    desk.open().says("a question is new")
    desk.press("1")
    desk.press("2")
    desk.press("Enter")
    assert desk.votes() == [("a", "cat"), ("a", "small")]
