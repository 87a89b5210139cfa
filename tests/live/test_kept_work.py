"""No page loses or changes someone's work."""

from playwright.sync_api import expect

from tests.live.desk import VOTES


def test_answers_that_are_refused_later_are_named_until_dismissed(desk):
    late = desk(budget=2, hold_minutes=1).open()
    late.page.context.set_offline(True)
    late.press("1", then="Text 1")
    late.press("2")
    release = "from annotations.models import Seat; Seat.objects.filter(project={}).update({})"
    late.site.manage("shell", "-c", release.format(late.project, "leased_until=1"))
    for _ in range(2):
        key = late.owner.post(f"{late.project}/next/")["item"]["key"]
        late.owner.post(f"{late.project}/votes/", item=key, label="cat")
    late.page.context.set_offline(False)
    for _ in ("at once", "after a reload"):
        lines = late.page.locator("#refusals li")
        expect(lines).to_contain_text(["“cat” for “Text 0”", "“dog” for “Text 1”"])
        expect(lines.first).to_contain_text("budget")
        expect(late.saving).to_have_text("Not saved")
        late.page.reload()
    late.click("Dismiss")
    assert len(late.votes()) == 2


def test_an_older_settings_page_saves_only_what_was_changed_on_it(desk):
    desk = desk(role="admin")
    page = desk.go("settings/")
    desk.change(instructions="Theirs", budget=40)
    page.get_by_label("Votes per item").fill("7")
    desk.click("Save settings")
    desk.says("The settings are saved")
    assert [desk.api()[name] for name in ("instructions", "budget", "votes_per_item")] == [
        "Theirs",
        40,
        7,
    ]

    desk.change(instructions="Theirs again")
    page.get_by_label("Instructions").fill("Mine")
    desk.click("Save settings")
    desk.says("Someone else has just set this to “Theirs again”")
    desk.click("Save settings")
    desk.says("The settings are saved")
    assert desk.api()["instructions"] == "Mine"


def test_unsaved_text_outlasts_another_form_on_its_page(desk):
    desk = desk(role="admin")
    page = desk.go("settings/")
    page.get_by_label("Instructions").fill("Half written")
    page.get_by_label("Add classes").fill("fish")
    desk.click("Add")
    desk.says("It is not saved yet")
    expect(page.get_by_label("Instructions")).to_have_value("Half written")
    expect(page.get_by_label("Add classes")).to_have_value("")
    assert (desk.api()["classes"], desk.api()["instructions"]) == (["cat", "dog", "fish"], "")


def test_an_older_people_page_adds_nobody_back(desk):
    first = desk(role="admin")
    second, gone = desk(project=first.project, role="admin"), desk(project=first.project).name
    first.go("people/")
    second.go("people/").get_by_role("row", name=gone).get_by_role("button", name="Remove").click()
    second.says("is removed")
    first.page.get_by_label(f"Role of {gone}", exact=True).select_option("reviewer")
    first.click(f"Save the role of {gone}")
    first.says("no longer there")
    assert gone not in str(first.api("members/"))


def test_flags_add_up_and_undo_takes_back_only_the_last(desk):
    desk = desk().open()

    def comments():
        desk.votes()
        return [
            flag["comment"]
            for row in desk.api("review/")["results"]
            for flag in desk.api(f"items/{row['id']}/")["flags"]
        ]

    desk.press("1", then="Text 1")
    for comment in ("Blurred", "And cut off"):
        desk.press("f")
        desk.page.get_by_label("What is wrong").fill(comment)
        desk.press("Enter")
    assert sorted(comments()) == ["And cut off", "Blurred"]
    desk.press("u")
    assert comments() == ["Blurred"] and desk.votes() == [("i0", "cat")]
    desk.press("f")
    desk.click("Take my flag back")
    assert comments() == []
    desk.press("u")
    assert comments() == ["Blurred"] and desk.votes() == [("i0", "cat")]


def test_a_second_window_never_changes_an_answer_unasked(desk):
    desk = desk().open()
    second = desk.page.context.new_page()
    second.goto(desk.page.url)
    expect(second.locator("#item")).to_contain_text("Text 0")
    desk.press("1", then="Text 1")
    desk.votes()
    second.keyboard.press("2")
    expect(second.locator("#refusals")).to_contain_text("“dog” for “Text 0”")
    assert [row["label"] for row in desk.rows("votes.csv")] == ["cat"]


def test_other_parameters_are_a_trial(desk, owner):
    desk = desk(role="admin")
    owner.upload(desk.project, "votes", VOTES)
    owner.aggregate(desk.project)
    before = desk.api(), desk.rows("export.csv")
    desk.go("runs/").locator("[name=rcm-iterations]").fill("1")
    desk.click("Aggregate")
    desk.says("The export does not use this run unless you adopt it")
    assert (desk.api(), desk.rows("export.csv")) == before


def test_import_heeds_every_choice_on_its_page_and_previews_what_has_changed(desk):
    desk = desk(role="admin", items=None)
    rows = "".join(
        f"i{n},w{w},{['cat', 'kitten'][w]},arm {n % 2}\n" for n in range(4) for w in (0, 1)
    )
    file = {
        "name": "v.csv",
        "mimeType": "text/csv",
        "buffer": f"item,worker,label,arm\n{rows}".encode(),
    }
    page = desk.go("data/")
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_label("kitten (4)").select_option(label="Count as cat")
    page.get_by_text("Correct the columns").click()
    page.get_by_label("arm", exact=True).check()
    desk.click("Import")
    desk.says("Hidden from annotators")
    desk.says("Nothing is imported yet")

    desk.change(classes=["cat", "dog", "fish"])
    desk.click("Import")
    expect(page.get_by_label("kitten (4)")).to_contain_text("Count as fish")
    desk.click("Import")
    page.wait_for_url("**/overview/")
    assert {row["label"] for row in desk.rows("votes.csv")} == {"cat"}
    assert desk.api()["hidden_fields"] == ["arm"]


def test_undo_leaves_what_another_window_answered(desk):
    desk = desk().open()
    desk.press("1", then="Text 1")
    desk.votes()
    script = desk.site.client(desk.name)
    script.post(f"{desk.project}/votes/", item="i0", label="dog")
    script.post(f"{desk.project}/votes/", item="i1", label="cat")
    for key in "suu":
        desk.page.wait_for_timeout(600)
        desk.press(key)
    expect(desk.page.locator("#refusals")).to_contain_text("You had answered “dog”")
    assert [row["label"] for row in desk.rows("votes.csv")] == ["dog", "cat"]


def test_text_that_was_refused_or_never_arrived_comes_back(site_admin):
    desk, page = site_admin, site_admin.go("settings/")
    page.get_by_label("Instructions").fill("Refused")
    page.get_by_label("Fewest votes").fill("99")
    desk.click("Save settings")
    desk.says("cannot be more than the most")
    expect(desk.go("settings/").get_by_label("Instructions")).to_have_value("Refused")

    page.get_by_label("Instructions").fill("Lost on the way")
    page.route("**/settings/", lambda route: route.abort(), times=1)
    desk.click("Save settings")
    page.wait_for_url("chrome-error://**")
    expect(desk.go("settings/").get_by_label("Instructions")).to_have_value("Lost on the way")

    desk.go("../new/")
    desk.click("Ask something else too")
    page.get_by_label("Classes").last.fill("big")
    page.reload()
    expect(page.locator("[name=more-0-classes]")).to_have_value("big")
