"""The labelling page's weight, and the time from a key press to the next item, in Chromium.

python -m benchmarks.labelling_page
"""

import json
import shutil
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.load import new_project
from benchmarks.site import Site

PRESSES = 100
PASSWORD = "only for this benchmark"
# The clock stops once the frame that has the new item has been drawn.
STOPWATCH = """
window.times = [];
let pressed;
addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
const stop = () => times.push(performance.now() - pressed);
new MutationObserver(() => requestAnimationFrame(() => setTimeout(stop)))
  .observe(document.getElementById("item"), { childList: true });
"""
WEIGHT = """["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type))
  .reduce((sum, entry) => sum + entry.decodedBodySize, 0)"""


def measure(site: Site) -> dict[str, float]:
    owner = site.client("owner", admin=True)
    project = new_project(owner, [], 2 * PRESSES)
    owner.post(f"{project}/members/", username="simulated", password=PASSWORD)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{site.url}/login/?next=/projects/{project}/label/")
        page.get_by_label("Username").fill("simulated")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.get_by_text("to go").wait_for()
        weight = page.evaluate(WEIGHT)
        page.evaluate(f"() => {{{STOPWATCH}}}")
        for _ in range(PRESSES):
            page.keyboard.press("1")
            page.wait_for_timeout(150)
        times = page.evaluate("times")
    return {
        "kilobytes_unpacked": weight / 1000,
        "items_shown": len(times),
        "median_ms": round(statistics.median(times), 1),
        "p95_ms": round(statistics.quantiles(times, n=20)[-1], 1),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as running:
        print(json.dumps(measure(running)))
