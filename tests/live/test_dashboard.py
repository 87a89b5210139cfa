import csv
import io

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.site import as_csv
from tests.live.sites import log_in, member

CLASSES = ["007", "<b>bold</b>", "%{x} &amp;"]
SPAMMER = "<a href='/'>spam</a>"


@pytest.fixture
def project(owner):
    """Three careful voters and a constant one. Two items, `split` and `torn`, are doubtful."""
    project = owner.create_project(CLASSES)
    votes = [(f"i{n}", f"w{who}", CLASSES[n % 3]) for n in range(30) for who in range(3)]
    votes += [(f"i{n}", SPAMMER, CLASSES[0]) for n in range(30)]
    votes += [(key, f"w{who}", CLASSES[who]) for key in ("split", "torn") for who in (1, 2)]
    owner.upload(project, "votes", as_csv("item,worker,label", votes))
    owner.aggregate(project)
    return project


@pytest.fixture
def visit(site, owner, project, new_page):
    def open_as(role, path, **options):
        page, name = new_page(**options), f"dashboard-{role}-{project}"
        member(owner, project, name, role)
        log_in(page, site, name)
        page.goto(f"{site.url}/projects/{project}/{path}")
        return page

    return open_as


def reviewed(owner, project):
    rows = csv.DictReader(
        io.StringIO(owner.get(f"{project}/export.csv").content.decode("utf-8-sig"))
    )
    return {row["item"]: row["label"] for row in rows if row["status"] == "reviewed"}


def expect_charts(page, count):
    expect(page.locator(".chart:has(.trace, .hm image)")).to_have_count(count)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
    if page.viewport_size["width"] > 390:  # the audit is slow, and once is enough
        assert not (found := Axe().run(page)).violations_count, found.generate_report()
    assert not page.errors


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (390, "dark")])
def test_every_chart_draws_fits_and_keeps_names_as_text(visit, width, scheme):
    page = visit(
        "admin", "overview/", viewport={"width": width, "height": 900}, color_scheme=scheme
    )
    tabs = page.get_by_role("navigation", name="Project")
    expect_charts(page, 2)
    expect(page.locator("#balance .ytick text")).to_have_text(CLASSES)

    page.get_by_label("Method").select_option(label="RCM as published")
    page.get_by_text("Parameters").click()
    page.get_by_role("textbox", name="iterations").fill("7")
    page.get_by_role("button", name="Aggregate").click()
    expect(page.get_by_role("button", name="Adopt this run")).to_be_visible()
    expect(page.get_by_text("after 7 iterations")).to_be_visible()
    expect_charts(page, 3)

    for tab, charts in (
        ("Items", 0),
        ("Runs", 0),
        ("Review", 0),
        ("Confusions", 1),
        ("Annotators", 2),
    ):
        tabs.get_by_role("link", name=tab).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(tab)
        expect_charts(page, charts)
    expect(page.locator(".chart a")).to_have_count(0)
    page.get_by_role("link", name=SPAMMER).click()
    expect(page.get_by_text("Flagged as constant")).to_be_visible()
    expect_charts(page, 1)


def test_a_cell_leads_to_its_items_and_an_exclusion_can_be_undone(visit):
    page = visit("admin", "confusion/")
    plot = page.locator("#matrix .nsewdrag")
    plot.hover(position={"x": 20, "y": 130})
    expect(page.locator("#matrix .hovertext")).to_contain_text(f"Label: {CLASSES[1]}")
    plot.click(position={"x": 20, "y": 130})
    expect(page.get_by_text("10 items")).to_be_visible()

    page.get_by_role("link", name="Annotators").click()
    row = page.get_by_role("row").filter(has_text=SPAMMER)
    row.get_by_role("button", name="Exclude").click()
    expect(row).to_contain_text("excluded")
    row.get_by_role("button", name="Include again").click()
    expect(row).to_contain_text("constant")
    assert not page.errors


def test_a_review_by_keyboard_changes_the_export(owner, project, visit):
    page = visit("reviewer", "review/")
    first, second = owner.get(f"{project}/review/?limit=2").json()["results"]
    assert {first["item"], second["item"]} == {"split", "torn"}

    def press(key, then):
        with page.expect_navigation():
            page.keyboard.press(key)
        expect(page.locator(".subject h2")).to_have_text(then["item"])

    press("s", then=second)
    press("ArrowLeft", then=first)
    press("1", then=second)
    assert reviewed(owner, project) == {first["item"]: "007"}
    press("u", then=first)
    assert reviewed(owner, project) == {}
    press("Enter", then=second)
    assert reviewed(owner, project) == {first["item"]: first["label"]}
    assert not page.errors
