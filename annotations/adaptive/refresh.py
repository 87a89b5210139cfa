"""Learn the reliabilities from all votes, and judge every item again.

Items retire and come back here, in chunks, while people go on voting.
"""

import time
from dataclasses import replace

import numpy as np
import polars as pl
from django.db import connection
from django.db.models import QuerySet

from aggregator import Result, Votes, adaptive
from annotations.adaptive import trust
from annotations.adaptive.ranks import LEVEL, levels, rank, rules_of
from annotations.adaptive.spending import spent
from annotations.database import frame, insert, listed, writing
from annotations.models import Annotator, Item, OpenItem, Outlook, Project, Run, Vote
from annotations.queue import sql
from annotations.runs.snapshot import Snapshot, take_snapshot
from annotations.stored import last_queue_vote, queue_votes

QUICK_ROWS = 10_000
BLOCK_CELLS = 2_000_000  # items times classes judged at once
CHUNK = 2000  # rows written while voters wait
ANALYSED_AFTER = 500  # rows written
SLACK = 2 * LEVEL  # a rank that moved no further is left as it is
ROW = {"id": pl.Int64, "rank": pl.Int64, "paid": pl.Int64}


def refresh_items(run: Run, snapshot: Snapshot, result: Result) -> None:
    """Called on the worker once a run has finished and become current."""
    assert run.project and run.read_at
    outlook = Outlook(project=run.project, read_at=run.read_at.timestamp(), run_number=run.pk)
    refresh(outlook, snapshot, run.last_vote_id, result.label_codes)


def refresh_now(project: Project) -> None:
    """Without waiting for a run: there may be no votes to aggregate yet."""
    outlook = Outlook(project=project, read_at=time.time())
    last_vote_id = last_queue_vote(project)
    refresh(outlook, take_snapshot(project), last_vote_id)


def is_quick(project: Project) -> bool:
    """Whether a refresh is short enough to make while someone waits for a page."""
    tables = (Item.objects, Vote.objects)
    return not any(rows.filter(project=project)[QUICK_ROWS:].exists() for rows in tables)


def refresh(
    outlook: Outlook, snapshot: Snapshot, last_vote_id: int, labels: np.ndarray | None = None
) -> None:
    project = Project.objects.get(pk=outlook.pk)
    if not project.adaptive:
        return
    votes = replace(snapshot.votes, classes=snapshot.votes.classes or [""])
    people = snapshot.annotators["kind"] == Annotator.Kind.PERSON.value
    learnt = adaptive.learn(votes, people.to_numpy())
    ids = snapshot.annotators["annotator_id"].to_numpy(), snapshot.classes["label_id"].to_numpy()
    outlook.trust = trust.pack(learnt, *ids)
    item_ids = snapshot.items["item_id"].to_numpy()
    wanted, needed = judge(votes, item_ids, learnt, rules_of(project), labels)
    since = queue_votes(project).filter(id__gt=last_vote_id)
    if claim(outlook, rules_of(project), needed, since):
        write(outlook, wanted, since)


def judge(
    votes: Votes,
    item_ids: np.ndarray,
    learnt: adaptive.Reliabilities,
    rules: adaptive.Rules,
    labels: np.ndarray | None,
) -> tuple[pl.DataFrame, int]:
    """The rows of the open items, and the votes that those will take."""
    parts, needed = [pl.DataFrame(schema=ROW)], 0
    size = BLOCK_CELLS // len(votes.classes)
    for start in range(0, len(item_ids), size):
        items = slice(start, start + size)
        rows = slice(*votes.item.searchsorted([items.start, items.stop]))
        cast = votes.item[rows] - start, votes.annotator[rows], votes.label[rows]
        beliefs = adaptive.believe(learnt, item_ids[items], *cast)
        done = adaptive.retired(beliefs, rules, None if labels is None else labels[items])
        beliefs = beliefs.take(np.flatnonzero(~done & (votes.gold[items] < 0)))
        ranks = rank(levels(beliefs, rules), beliefs.numbers)
        parts.append(pl.DataFrame([beliefs.numbers, ranks, beliefs.paid], ROW))
        needed += adaptive.votes_needed(beliefs, rules, learnt)
    return pl.concat(parts), needed


def claim(outlook: Outlook, rules: adaptive.Rules, needed: int, since: QuerySet[Vote]) -> bool:
    """Publish the reliabilities, unless newer ones or other settings have come meanwhile."""
    with writing():
        sql.lock(outlook.pk)
        project = Project.objects.get(pk=outlook.pk)
        newer = Outlook.objects.filter(project=project, read_at__gt=outlook.read_at)
        if not project.adaptive or rules_of(project) != rules or newer.exists():
            return False
        outlook.forecast = spent(project) - since.count() + needed
        outlook.save()
    return True


def write(outlook: Outlook, wanted: pl.DataFrame, since: QuerySet[Vote]) -> None:
    ours = Outlook.objects.filter(pk=outlook.pk, read_at=outlook.read_at)
    changed = changes(outlook.project, wanted)
    for chunk in changed.iter_slices(CHUNK):
        with writing():
            sql.lock(outlook.pk)
            if not ours.exists():
                return
            # A later vote has judged its item on more than this refresh has read.
            rows = chunk.join(
                frame(since, {"item_id": pl.Int64}).rename({"item_id": "id"}), "id", "anti"
            )
            OpenItem.objects.filter(id__in=listed(rows["id"])).delete()
            insert(OpenItem, rows.drop_nulls(), project_id=outlook.pk)
    if connection.vendor == "postgresql" and len(changed) > ANALYSED_AFTER:
        sql.execute("ANALYZE annotations_openitem")  # or the queue sorts them for each vote
    with writing():
        ours.update(finished_at=time.time())


def changes(project: Project, wanted: pl.DataFrame) -> pl.DataFrame:
    """The rows to write. An item that retires has no rank."""
    stored = frame(OpenItem.objects.filter(project=project), ROW)
    both = wanted.join(stored, "id", "full", coalesce=True, suffix="_now")
    near = (pl.col("rank") - pl.col("rank_now")).abs() <= SLACK
    same = (near & (pl.col("paid") == pl.col("paid_now"))).fill_null(False)
    return both.filter(~same).select(list(ROW)).sort("id")
