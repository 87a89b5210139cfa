"""Simulated annotators finish adaptive projects over the API, with real workers."""

import csv
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.site import Client, as_csv, wait_for

CLASSES = ["cat", "dog", "bird"]
SKILLS = [0.95, 0.9, 0.9, 0.85, 0.8, 0]
ITEMS = 150


def truth(key):
    return CLASSES[int(key) % 3]


def annotate(client, project, most, skill, name):
    deadline = time.monotonic() + 180
    offer = client.post(f"{project}/next/")
    while offer["state"] != "finished" and offer["labelled"] < most:
        assert time.monotonic() < deadline
        if offer["state"] == "wait":
            time.sleep(0.2)
            offer = client.post(f"{project}/next/")
            continue
        key = offer["item"]["key"]
        dice = random.Random(f"{name} {key}")
        label = truth(key) if dice.random() < skill else dice.choice(CLASSES)
        offer = client.post(f"{project}/votes/", item=key, label=label)["next"]


@pytest.fixture(scope="module")
def crowd(site):
    names = [f"adaptive-{number}" for number in range(len(SKILLS))]
    tokens = site.tokens(names)
    return {name: Client(site.url, token) for name, token in zip(names, tokens, strict=True)}


def finish(owner, crowd, budget):
    """Returns the project's spending, its votes, and the share of its labels that are right."""
    settings = {"adaptive": True, "target_confidence": 0.9, "max_votes": 5, "budget": budget}
    project = owner.create_project(CLASSES, **settings)
    owner.upload(project, "items", as_csv("item,text", ((n, f"pet {n}") for n in range(ITEMS))))
    for name in crowd:
        owner.post(f"{project}/members/", username=name, role="annotator")
    # These annotators are far quicker than any run, so they take a break for one to catch up.
    for most in (35, ITEMS + 1):
        with ThreadPoolExecutor(len(crowd)) as pool:
            work = zip(crowd.items(), SKILLS, strict=True)
            started = [pool.submit(annotate, c, project, most, s, name) for (name, c), s in work]
            for each in started:
                each.result()
        votes, labels = wait_for(lambda: aggregated(owner, project))
    right = sum(row["label"] == truth(row["item"]) for row in labels)
    return owner.get(f"{project}/spending/").json(), votes, right / ITEMS


def aggregated(owner, project):
    """The votes and labels, once a run that nobody asked for has read every vote."""
    if not owner.get(f"{project}/").json()["current_run"]:
        return None
    votes, labels = (
        list(csv.DictReader(owner.get(f"{project}/{name}.csv?excel=false").text.splitlines()))
        for name in ("votes", "export")
    )
    return (votes, labels) if sum(int(row["votes"]) for row in labels) == len(votes) else None


def test_a_project_reaches_its_target_within_its_budget(owner, crowd):
    spending, votes, accuracy = finish(owner, crowd, budget=4 * ITEMS)
    counts = Counter(vote["item"] for vote in votes)
    assert spending["spent"] == len(votes) < 4 * ITEMS
    assert len(counts) == ITEMS
    assert min(counts.values()) < max(counts.values()) <= 5
    assert spending["retired"] >= 0.95 * ITEMS  # the last run may bring back a few
    assert accuracy >= 0.93


def test_a_tight_budget_is_spent_to_the_last_vote_and_no_further(owner, crowd):
    spending, votes, accuracy = finish(owner, crowd, budget=250)
    assert spending["spent"] == len(votes) == 250
    assert len({vote["item"] for vote in votes}) == ITEMS
    assert spending["needed"] > spending["left"] == 0
    assert accuracy >= 0.75
