"""The main job in a browser, from an empty folder to the exported labels."""

import csv
import io
import re

from playwright.sync_api import expect

from tests.live.sites import PASSWORD, log_in, new_site
from tests.needs import shared

FILES = {
    "items": "item,text\na,Purrs loudly\nb,Barks at night\nc,Fetches sticks\nd,Sleeps all day\n",
    "votes": "item,worker,label\na,w1,cat\na,w2,cat\nb,w1,dog\nb,w2,dog\nc,w1,dog\nc,w2,cat\n",
    "clusters": "item,clustering,cluster\na,k,0\nb,k,1\nc,k,1\nd,k,0\n",
    "gold": "item,label\nd,cat\n",
}
TURK = """\
HITId,AssignmentId,WorkerId,AssignmentStatus,Input.text,Answer.pet.label,Approve,Reject
H1,A1,W1,Approved,Purrs,cat
H1,A2,W2,Approved,Purrs,cat
H2,A3,W1,Approved,Barks,dog
H2,A4,W2,Rejected,Barks,cat
"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def drop(page, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.set_input_files("input[type=file]", file)


def create_site_admin(page, site):
    page.goto(site.setup_link())
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Create the site admin")


def downloaded_labels(page):
    with page.expect_download() as download:
        follow(page, "Download labels")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return {row["item"]: row["label"] for row in csv.DictReader(file)}


def test_from_the_first_start_to_the_final_labels(tmp_path, new_page):
    with new_site(tmp_path) as site:
        create_site_admin(admin := new_page(), site)
        follow(admin, "New project")
        admin.get_by_label("Name").fill("Pets")
        admin.get_by_label("Classes").fill("cat\ndog")
        press(admin, "Create project")
        for kind, text in FILES.items():
            admin.get_by_label("What the files hold").select_option(kind)
            drop(admin, f"{kind}.csv", text)
            admin.get_by_label("Aggregate when it is done").uncheck()
            press(admin, "Import")
            follow(admin, "Import more")
        follow(admin, "People")
        admin.get_by_label("Username").fill("labeller")
        admin.get_by_label("Password").fill(PASSWORD)
        press(admin, "Add to the project")
        expect(admin.get_by_role("rowheader", name="labeller")).to_be_visible()

        log_in(labeller := new_page(), site, "labeller")
        labeller.get_by_role("link", name="Pets").click()
        shown, seen = labeller.locator("#item"), []
        while not {"Purrs", "Barks", "Fetches"} <= set(seen):
            expect(shown).to_contain_text(re.compile("Purrs|Barks|Fetches|Sleeps"))
            seen.append(re.search("Purrs|Barks|Fetches|Sleeps", shown.inner_text())[0])
            assert "w1" not in labeller.locator("body").inner_text()
            with labeller.expect_response("**/votes/"):
                labeller.keyboard.press("1" if seen[-1] in ("Purrs", "Sleeps") else "2")
            expect(shown.get_by_text(seen[-1])).to_be_hidden()

        follow(admin, "Overview")
        expect(admin.get_by_label("Method")).to_contain_text("RCM as published")
        press(admin, "Aggregate")
        expect(admin.locator("#margins .bars").first).to_be_attached()
        assert downloaded_labels(admin) == {"a": "cat", "b": "dog", "c": "dog", "d": "cat"}
        follow(admin, "Annotators")
        expect(admin.get_by_role("link", name="labeller").first).to_be_visible()
        assert admin.errors == labeller.errors == []


def test_a_mechanical_turk_file_becomes_a_dashboard_in_one_click(tmp_path, new_page):
    with new_site(tmp_path) as site:
        create_site_admin(page := new_page(), site)
        drop(page, "batch.csv", TURK)
        expect(page.get_by_text("Mechanical Turk").first).to_be_visible()
        expect(page.get_by_text(re.compile("Dropped 1: .*rejected", re.I))).to_be_visible()
        press(page, "Create project and aggregate")
        expect(page.locator("#margins .bars").first).to_be_attached()
        assert downloaded_labels(page) == {"H1": "cat", "H2": "dog"}

        follow(page, "Data")
        follow(page, "batch.csv")
        press(page, "Undo this import")  # Playwright declines the question
        page.reload()
        page.once("dialog", lambda question: question.accept())
        press(page, "Undo this import")
        expect(page.get_by_text("undone")).to_be_visible()
        assert page.errors == []


def test_real_reviews_get_the_command_lines_labels(site, owner):
    def column(text, name):
        return {row["item"]: row[name] for row in csv.DictReader(io.StringIO(text, newline=""))}

    folder = shared("data/reviews").resolve()
    project = owner.create_project(["Positive", "Negative", "unknown"])
    for kind in ("items", "votes"):
        owner.upload(project, kind, (folder / f"{kind}.csv").read_bytes())
    owner.aggregate(project)
    labels = column(owner.get(f"{project}/export.csv?excel=false").text, "label")
    assert labels == column(site.manage("aggregate", str(folder / "votes.csv")), "label")
    truth = column((folder / "truth.csv").read_text(), "truth")
    assert sum(labels[item] == label for item, label in truth.items()) >= 0.83 * len(truth)
