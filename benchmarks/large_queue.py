"""What the next item costs in a very large project, most of which is labelled already.

    python -m benchmarks.large_queue [--items N ...]

One simulated annotator has imported, linked votes on the first 90% of the items. The other is new.
"""

import argparse
import json
import statistics
import tempfile
import time
from itertools import islice, pairwise
from pathlib import Path

from benchmarks.load import Annotator, in_tallyard, new_project
from benchmarks.site import Client, Site, as_csv, wait_for

NAMES = ["veteran", "newcomer"]
VOTES = 90
LINK = """
from django.contrib.auth.models import User
from annotations.models import Project
from annotations.votes.annotators import link_annotator
project, user = Project.objects.get(pk={}), User.objects.get(username="veteran")
link_annotator(project=project, name="old", user=user)
"""


def timed(annotator: Annotator) -> dict[str, float]:
    started = time.perf_counter()
    annotator.post("next/")
    marks = [time.perf_counter()]
    marks += (time.perf_counter() for _ in islice(in_tallyard(annotator), VOTES))
    steps = [after - before for before, after in pairwise(marks)]
    return {
        "first_item_ms": round(1000 * (marks[0] - started), 1),
        "vote_ms": round(1000 * statistics.median(steps), 1),
        "slowest_vote_ms": round(1000 * max(steps), 1),
    }


def measure(site: Site, owner: Client, tokens: list[str], items: int) -> None:
    project = new_project(owner, NAMES, items, votes_per_item=1)
    votes = ((f"i{n}", "old", "neutral") for n in range(items * 9 // 10))
    owner.upload(project, "votes", as_csv("item,worker,label", votes))

    def show(case: str, token: str) -> None:
        figures = timed(Annotator(site.port, token, project))
        print(json.dumps({"items": items, "case": case, **figures}), flush=True)

    show("newcomer, 90% of items full", tokens[1])
    owner.request("PATCH", f"{project}/", json={"votes_per_item": 2})
    site.manage("shell", "-c", LINK.format(project))
    recounting = (
        "from annotations.models import Job; print(Job.objects.exclude(state='done').count())"
    )
    wait_for(lambda: site.manage("shell", "-v0", "-c", recounting).strip() == "0", 900)
    show("veteran, 90% of items open but their own", tokens[0])
    owner.request("PATCH", f"{project}/", json={"votes_per_item": 3})
    show("veteran, after votes per item was raised", tokens[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--items", type=int, nargs="+", default=[5000, 1_000_000])
    sizes = parser.parse_args().items
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        owner, tokens = site.client("owner", admin=True), site.tokens(NAMES)
        for items in sizes:
            measure(site, owner, tokens, items)


if __name__ == "__main__":
    main()
