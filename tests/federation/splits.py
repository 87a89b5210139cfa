"""One simulated job, and ways to deal its rows out to three sites."""

import zlib

from tests.aggregator.crowds import clusterings, crowd

NAMES = ("north", "south", "west")
VOTES, TRUTH = crowd(items=90, per_item=3)
# i80 to i89 have only clusters. Two more hang on by a chain of clusters, and two are out of reach.
VOTES = [vote for vote in VOTES if int(vote[0][1:]) < 80]
CLUSTERS = [
    *clusterings(TRUTH, count=3),
    ("i100", "k0", "near c0"),
    ("i100", "k1", "bridge"),
    ("i101", "k1", "bridge"),
    ("i102", "k2", "island"),
    ("i103", "k2", "island"),
]

SPLITS = {
    "rows": lambda item, model: int(item[1:]) % 3,
    "columns": lambda item, model: int(model[1:]) % 3,
    "clusterings apart": lambda item, model: 2 if model[0] == "k" else int(item[1:]) % 2,
    "anyhow": lambda item, model: zlib.crc32(f"{item} {model}".encode()) % 3,
    "mixed": lambda item, model: 0 if int(item[1:]) < 30 else 1 + int(model[1:]) % 2,
}


def deal(split, votes=VOTES, clusters=CLUSTERS):
    """By site: its votes and its cluster memberships."""
    return {
        name: [[row for row in rows if SPLITS[split](*row[:2]) == n] for rows in (votes, clusters)]
        for n, name in enumerate(NAMES)
    }
