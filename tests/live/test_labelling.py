import pytest
from playwright.sync_api import expect

from benchmarks.site import as_csv
from tests.live.desk import PHONE, media_zip
from tests.live.sites import log_in


def test_keys_label_skip_undo_and_flag(desk):
    desk = desk().open()
    desk.press("1", then="Text 1")
    desk.press("2", then="Text 2")
    desk.press("s", then="Text 3")
    desk.press("u", then="Text 2")
    desk.press("Control+z", then="Text 1")
    assert desk.votes() == [("i0", "cat")]
    desk.press("f")
    desk.page.keyboard.type("1 of 2 is unsure")
    desk.press("Enter")
    expect(desk.page.locator("#last")).to_have_text("Flagged for a reviewer")
    desk.page.keyboard.down("1")
    expect(desk.item).to_contain_text("Text 2")
    desk.page.keyboard.down("1")  # held down
    assert desk.votes() == [("i0", "cat"), ("i1", "cat")]
    expect(desk.page.locator(".tally")).to_contain_text("2 labelled · about 10 to go")
    assert desk.page.errors == []


def test_history_changes_an_answer_and_undo_changes_it_back(desk):
    desk = desk().open()
    desk.press("1", then="Text 1")
    desk.votes()
    desk.press("h")
    desk.page.get_by_role("button", name="Text 0").click()
    expect(desk.item).to_contain_text("Text 0")
    desk.press("2", then="Text 1")
    assert desk.votes() == [("i0", "dog")]
    desk.press("u")
    assert desk.votes() == [("i0", "cat")]


def test_votes_survive_a_dropped_connection(desk):
    desk = desk().open()
    desk.page.context.set_offline(True)
    desk.press("1", then="Text 1")
    desk.press("2")
    desk.press("2")  # there is no third item to answer
    expect(desk.page.get_by_role("alert")).to_contain_text("Not saved yet: 2 answers")
    expect(desk.page.locator("#labelled")).to_have_text("0")
    desk.page.context.set_offline(False)
    assert desk.votes() == [("i0", "cat"), ("i1", "dog")]
    expect(desk.item).to_contain_text("Text 2")


def test_a_vote_whose_reply_was_lost_counts_once(desk):
    desk = desk().open()
    desk.page.route("**/votes/", lambda route: (route.fetch(), route.abort()), times=1)
    desk.press("1", then="Text 1")
    assert desk.votes() == [("i0", "cat")]
    expect(desk.page.locator("#labelled")).to_have_text("1")


def test_an_unsaved_vote_outlives_its_tab_and_the_login(desk):
    desk = desk().open()
    desk.page.context.clear_cookies()
    desk.press("2", then="Text 1")
    expect(desk.page.get_by_role("alert")).to_contain_text("You are logged out")
    log_in(desk.page, desk.site, desk.name)
    assert desk.open().votes() == [("i0", "dog")]


def test_waiting_turns_into_work_and_then_into_finished(desk, owner):
    desk = desk(items=b"item,text\nonly,The last one\n")
    owner.post(f"{desk.project}/next/")
    expect(desk.open().page.get_by_text("Nothing free just now")).to_be_visible()
    owner.post(f"{desk.project}/skips/", item="only")
    expect(desk.item).to_contain_text("The last one")
    desk.press("s")
    desk.page.get_by_role("button", name="Look again at 1 skipped item").click()
    expect(desk.item).to_contain_text("The last one")
    desk.press("1")
    expect(desk.page.get_by_text("All done")).to_be_visible()
    assert desk.faults() == []


def test_many_classes_have_a_type_ahead(desk):
    desk = desk(classes=[f"Breed {n}" for n in range(30)] + ["Épagneul", "Usual suspect"]).open()
    desk.page.keyboard.type("epa")
    assert desk.faults() == []
    desk.press("Enter", then="Text 1")
    desk.press("Enter")  # nothing is typed, so nothing is chosen
    desk.page.keyboard.type("us")
    desk.press("Enter", then="Text 2")
    desk.page.keyboard.type("breed 2")
    desk.press("ArrowDown")
    desk.press("Enter", then="Text 3")
    assert desk.votes() == [("i0", "Épagneul"), ("i1", "Usual suspect"), ("i2", "Breed 20")]


def test_classes_that_are_digits_are_their_own_keys(desk):
    desk = desk(classes=["0", "1", "2"]).open()
    desk.press("0", then="Text 1")
    assert desk.votes() == [("i0", "0")]


def test_the_qualifying_round_shows_the_right_answer(desk):
    items = b"item,text,gold\ng,Purrs,cat\nw,Work,\n"
    desk = desk(items=items, qualifying_items=1).open()
    expect(desk.page.locator("#mode")).to_contain_text("Qualifying round, item 1 of 1")
    desk.press("2")
    expect(desk.page.locator("#mode")).to_contain_text("Not quite: it is “cat”")
    desk.press("1", then="Purrs")
    assert desk.faults() == []
    desk.press("Enter", then="Work")
    assert desk.votes() == [("g", "dog")]


def test_text_stays_text_and_keeps_its_direction(desk):
    markup = "<img src=x onerror=alert(1)>"
    items = f"item,2,1\na,{markup},שלום עולם\n".encode()
    desk = desk(items=items, classes=[markup, "dog"], instructions=markup, question=markup).open()
    expect(desk.page.get_by_role("dialog")).to_contain_text(markup)
    desk.press("Escape")
    expect(desk.item.locator("dd")).to_have_text([markup, "שלום עולם"])
    expect(desk.item.locator("dd").last).to_have_css("direction", "rtl")
    expect(desk.page.locator("main img")).to_have_count(0)
    desk.press("1")
    assert desk.votes() == [("a", markup)]


def test_uploaded_media_are_preloaded_and_a_missing_one_is_named(desk, owner):
    desk = desk(items=b"item,file\na,hum.wav\nb,dot.png\nc,gone.png\nd,x\ne,x\n")
    owner.upload(desk.project, "media", media_zip(), name="media.zip")
    with desk.page.expect_response(lambda response: "dot.png" in response.url):
        desk.open()
    desk.press("p")
    expect(desk.item.locator("audio")).to_have_js_property("paused", False)
    desk.press("1")
    expect(desk.item.locator("img")).to_have_js_property("width", 224)
    desk.press("1", then="could not be loaded: gone.png")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_on_a_phone_everything_fits_and_axe_finds_no_fault(desk, scheme):
    items = as_csv("item,title,body", ((n, "W" * 200, "Long text. " * 400) for n in range(9)))
    desk = desk({**PHONE, "color_scheme": scheme}, items=items, instructions="Be kind.").open()
    page = desk.page
    assert desk.faults() == []
    page.get_by_role("button", name="Close").tap()
    for name in ("cat", "dog", "Undo", "Skip", "Flag"):
        box = page.get_by_role("button", name=name, exact=True).bounding_box()
        assert box["height"] >= 44 and box["y"] + box["height"] <= 760
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_role("button", name="dog").tap()
    assert desk.votes() == [("0", "dog")]
    assert desk.faults() == []
    page.get_by_role("button", name="History").tap()
    expect(page.get_by_text("Choose an answer")).to_be_visible()
    assert desk.faults() == []
    assert page.errors == []
