import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.load import Annotator, new_project, votes_by_item
from benchmarks.site import as_csv

NAMES = [f"racer-{number}" for number in range(8)]


@pytest.fixture(scope="module")
def tokens(site):
    return site.tokens(NAMES)


def work(annotator, seed):
    """Labels to the end, with some repeated and refused votes, undos and a skip on the way."""
    dice, offer, skips = random.Random(seed), annotator.post("next/"), seed < 2
    while offer["state"] != "finished":
        if offer["state"] == "wait":
            time.sleep(0.02)
            offer = annotator.post("next/")
            continue
        key, move = offer["item"]["key"], dice.random()
        if skips and move > 0.8:
            offer, skips = annotator.post("skips/", item=key)["next"], False
            continue
        if move > 0.9:
            bad = {"item": key, "label": "no such class"}
            assert annotator.call("POST", f"{annotator.api}votes/", bad)[0] == 400
        offer = annotator.post("votes/", item=key, label="positive")["next"]
        if move < 0.2:
            path = "undo/" if move < 0.1 else "votes/"
            offer = annotator.post(path, item=key, label="positive")["next"]
    annotator.connection.close()


@pytest.mark.parametrize(("votes_per_item", "gold"), [(1, 0), (3, 0), (3, 10)])
def test_eight_racing_annotators_give_each_item_exactly_its_votes(
    site, owner, tokens, votes_per_item, gold
):
    project = new_project(owner, NAMES, 70, votes_per_item=votes_per_item, gold_rate=0.2)
    if gold:
        owner.upload(
            project, "gold", as_csv("item,label", ((f"i{n}", "neutral") for n in range(gold)))
        )
    annotators = [Annotator(site.port, token, project) for token in tokens]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, annotators, range(8)))
    counted = votes_by_item(owner.get(f"{project}/votes.csv").content, "item")
    assert {counted[f"i{n}"] for n in range(gold, 70)} == {votes_per_item}
