import csv
import io
import wave
import zipfile
from itertools import count

from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from benchmarks.site import as_csv
from tests.live.sites import log_in, member

PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}
TEXTS = as_csv("item,text", ((f"i{n}", f"Text {n}") for n in range(12)))
VOTES = as_csv(
    "item,worker,label",
    ((f"i{n}", f"w{w}", ["cat", "dog"][(n + (n == w)) % 2]) for n in range(12) for w in range(3)),
)
numbers = count()


class Desk:
    """A member's browser, in a new project unless one is given."""

    def __init__(
        self, site, owner, page, items=TEXTS, role="annotator", project=None, name="", **settings
    ):
        self.site, self.owner, self.page = site, owner, page
        asked = {} if "questions" in settings else {"classes": ["cat", "dog"]}
        settings = {"name": "Project", "votes_per_item": 1, **asked, **settings}
        self.project = project or owner.post("", **settings)["id"]
        if items and not project:
            owner.upload(self.project, "items", items)
        self.name = f"{name or role}-{next(numbers)}"
        member(owner, self.project, self.name, role)
        log_in(page, site, self.name)
        self.item, self.saving = page.locator("#item"), page.locator("#saving")

    def go(self, path):
        self.page.goto(f"{self.site.url}/projects/{self.project}/{path}")
        return self.page

    def click(self, name, **options):
        self.page.get_by_role("button", name=name, exact=True).first.click(**options)

    def says(self, text):
        expect(self.page.locator("main")).to_contain_text(text, use_inner_text=True)

    def api(self, path=""):
        return self.owner.get(f"{self.project}/{path}").json()

    def change(self, **settings):
        self.owner.request("PATCH", f"{self.project}/", json=settings)

    def rows(self, table):
        exported = self.owner.get(f"{self.project}/{table}").content.decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(exported)))

    def fits(self):
        return self.page.evaluate("document.documentElement.scrollWidth <= screen.width")

    def open(self):
        self.go("label/")
        expect(self.saving).to_have_text("All saved")
        return self

    def press(self, key, then=None):
        self.page.keyboard.press(key)
        if then:
            expect(self.item).to_contain_text(then)

    def votes(self):
        expect(self.saving).to_have_text("All saved")
        return sorted((row["item"], row["label"]) for row in self.rows("votes.csv"))

    def faults(self):
        found = Axe().run(self.page).response["violations"]
        return [(fault["id"], fault["nodes"][0]["html"]) for fault in found]


def media_zip():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        with archive.open("dot.png", "w") as picture:
            Image.new("L", (8, 8)).save(picture, "png")
        sound = io.BytesIO()
        with wave.open(sound, "wb") as writer:
            writer.setparams((1, 2, 8000, 0, "NONE", ""))
            writer.writeframes(bytes(160_000))
        archive.writestr("hum.wav", sound.getvalue())
    return data.getvalue()
