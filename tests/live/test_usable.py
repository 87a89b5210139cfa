"""The job can be done, whatever the items, the names and the screen."""

from playwright.sync_api import expect

from benchmarks.site import as_csv, wait_for
from tests.live.desk import PHONE, VOTES, media_zip
from tests.live.sites import PASSWORD

ARE_CUT = "all => all.map(n => [n, n.parentNode].some(e => e.scrollWidth > e.clientWidth + 1))"


def test_a_sound_alone_has_a_player_that_can_be_seen(desk, owner):
    desk = desk(items=b"item,audio\na,hum.wav\n")
    owner.upload(desk.project, "media", media_zip(), name="media.zip")
    assert desk.open().item.locator("audio").bounding_box()["width"] >= 250


def test_a_phone_shows_many_of_thirty_classes(desk):
    desk = desk(PHONE, classes=[f"Breed {n}" for n in range(30)]).open()
    shown = desk.page.locator("#choices").bounding_box()
    boxes = [each.bounding_box() for each in desk.page.get_by_role("option").all()]
    bottom = min(760, shown["y"] + shown["height"])
    assert sum(box["y"] + box["height"] <= bottom for box in boxes) >= 12


def test_an_image_that_failed_comes_when_the_network_does(desk, owner):
    desk = desk(items=b"item,image\na,dot.png\n")
    owner.upload(desk.project, "media", media_zip(), name="media.zip")
    desk.page.route("**/media/**", lambda route: route.abort())
    desk.open().says("could not be loaded")
    desk.page.context.set_offline(True)
    desk.page.unroute("**/media/**")
    desk.page.context.set_offline(False)
    expect(desk.item.locator("img")).to_have_js_property("naturalWidth", 8)


def test_long_names_leave_the_controls_in_view_and_stay_apart(site, desk, owner):
    classes = [f"Complaint_about_the_delivery_of_an_order_that_came_{n}" for n in "abcd"]
    desk = desk(PHONE, classes=classes, role="admin", name="W" * 50)
    site.client(desk.name, admin=True)
    votes = ((f"i{n}", "W" * 60 + str(w), classes[n % 4]) for n in range(12) for w in range(2))
    owner.upload(desk.project, "votes", as_csv("item,worker,label", votes))
    owner.aggregate(desk.project)
    tabs = "overview items annotators confusion runs review label data people settings"
    for path in [*(f"{tab}/" for tab in tabs.split()), "../../accounts/", "../../account/"]:
        page = desk.go(path)
        assert desk.fits(), path
        for control in page.locator("table.records :is(button, select)").all():
            box = control.bounding_box()
            assert box["x"] + box["width"] <= 390, path
    for path, names in (("review/", ".choices bdi"), ("items/", ".class-name bdi")):
        assert set(desk.go(path).locator(names).evaluate_all(ARE_CUT)) == {False}


def test_a_first_run_gives_the_labels_whatever_its_method(desk, owner):
    desk = desk(role="admin")
    owner.upload(desk.project, "votes", VOTES)
    desk.go("overview/").get_by_label("Method", exact=True).select_option("majority")
    desk.click("Aggregate")
    expect(desk.page.get_by_role("link", name="Download labels")).to_be_visible()
    assert desk.rows("export.csv")[1]["label"] == "dog" and desk.api()["method"] == "majority"


def test_including_the_only_annotator_again_starts_a_run(desk, owner):
    desk = desk(role="admin")
    owner.upload(desk.project, "votes", b"item,worker,label\ni0,w,cat\ni1,w,dog\n")
    owner.aggregate(desk.project)
    address = f"annotators/{desk.api('agreement/')['annotators'][0]['id']}/"
    for button, label in (("Exclude", ""), ("Include again", "cat")):
        desk.go(address)
        desk.click(button)
        wait_for(lambda label=label: desk.rows("export.csv")[0]["label"] == label)


def test_a_forgotten_password_is_reset_from_the_server(site, site_admin, new_page):
    page = new_page()
    page.goto(site.manage("password", site_admin.name, "--port", str(site.port)).strip())
    for field in page.locator("input[type=password]").all():
        field.fill(f"{PASSWORD}, anew")
    page.get_by_role("button", name="Save the password").click()
    expect(page.get_by_text("Your password is set")).to_be_visible()
