"""Time a run and every page of the dashboard, and count each page's queries.

    python -m benchmarks.pages [--votes 1000000 | --file VOTES]

Without a file the votes are simulated, as in benchmarks.scale. A tenth of the items get their
first vote as a gold label. The server is restarted after the runs, so that "first" is cold.
"""

import argparse
import os
import statistics
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import django
import requests

from aggregator.formats import Source, read
from benchmarks.scale import seconds, simulated_votes
from benchmarks.site import Client, Site

REPEATS = 7


def fill(owner: Client, data: bytes) -> int:
    votes = read(Source("votes.csv", data)).votes
    gold = votes.unique("item", keep="first", maintain_order=True).gather_every(10)
    project = owner.create_project(votes["label"].unique().sort().to_list())
    owner.upload(project, "votes", data)
    owner.upload(project, "gold", gold.select("item", "label").write_csv().encode())
    return project


def addresses(owner: Client, project: int) -> list[str]:
    trial = owner.aggregate(project, method="majority")["id"]
    [item] = owner.get(f"{project}/review/?limit=1").json()["results"]
    annotators = owner.get(f"{project}/agreement/").json()["annotators"]
    busiest = max(annotators, key=lambda row: row["votes"])["id"]
    said = urlencode({"said": item["label"]})
    return [
        "overview/",
        "items/",
        "items/?sort=-item&page=2000",
        "items/?q=77",
        f"items/?{said}",
        f"items/?{said}&annotator={busiest}",
        f"items/{item['id']}/",
        "annotators/",
        "annotators/?sort=name&page=30",
        f"annotators/{busiest}/",
        "confusion/",
        "runs/",
        f"runs/{trial}/",
        "review/",
        "review/decisions/",
    ]


def time_pages(site: Site, project: int, paths: list[str]) -> None:
    """Times are over HTTP. Queries are counted in this process, on the same database."""
    os.environ.update(site.env, DJANGO_SETTINGS_MODULE="annotations.site.settings")
    django.setup()
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client as LocalClient
    from django.test.utils import CaptureQueriesContext

    local, browser = LocalClient(SERVER_NAME="localhost"), requests.Session()
    local.force_login(
        User.objects.get(username="owner"), "django.contrib.auth.backends.ModelBackend"
    )
    browser.trust_env = False
    browser.cookies.update({name: cookie.value for name, cookie in local.cookies.items()})

    def fetch(address: str) -> None:
        if (status := browser.get(site.url + address, allow_redirects=False).status_code) != 200:
            raise RuntimeError(f"{address} answered {status}")

    fetch("/")  # loads the application's code
    print("| page | first, ms | median, ms | queries |\n|---|---|---|---|")
    for path in paths:
        address = f"/projects/{project}/{path}"
        times = [1000 * seconds(partial(fetch, address)) for _ in range(REPEATS)]
        with CaptureQueriesContext(connection) as queries:
            local.get(address)
        print(f"| `{path}` | {times[0]:.0f} | {statistics.median(times):.0f} | {len(queries)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--votes", type=int, default=1_000_000)
    parser.add_argument("--file", type=Path)
    given = parser.parse_args()
    data = given.file.read_bytes() if given.file else simulated_votes(given.votes, batch=1)
    with TemporaryDirectory() as folder, Site(Path(folder)) as site:
        owner = site.client("owner", admin=True)
        project = fill(owner, data)
        for turn in ("first", "second"):
            taken = seconds(lambda: owner.aggregate(project))
            print(f"The {turn} run, with its statistics: {taken:.2f} s")
        paths = addresses(owner, project)
        site.stop()
        site.start()
        time.sleep(6)  # the workers need both cores while they start
        time_pages(site, project, paths)


if __name__ == "__main__":
    main()
