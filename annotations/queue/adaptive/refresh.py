"""Learn the reliabilities from all votes, and judge every item again.

Items retire and come back here, in chunks, while people go on voting.
"""

import time
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from django.dispatch import receiver

from aggregator import Votes, adaptive
from annotations.database import ID, analyse, frame, insert, listed
from annotations.jobs.dispatch import enqueue_once
from annotations.jobs.registry import task
from annotations.models import (
    Annotator,
    Item,
    Job,
    OpenItem,
    Project,
    Question,
    Ranking,
    Run,
    StoredReliabilities,
)
from annotations.queue.adaptive import reliabilities
from annotations.queue.adaptive.ranks import LEVEL, levels, rank, rules_of
from annotations.queue.requests import spent
from annotations.runs import blocks
from annotations.runs.actions import became_current
from annotations.runs.snapshot import Snapshot, take_snapshot
from annotations.votes import reading
from annotations.votes.lock import locked

RULES = {"adaptive", "target_confidence", "min_votes", "max_votes"}
QUICK_ROWS = 10_000  # a project this small is refreshed while someone waits for a page
BLOCK_CELLS = 2_000_000  # items times classes judged at once
CHUNK = 2000  # rows written while voters wait
ANALYSED_AFTER = 500  # rows written
SLACK = 2 * LEVEL  # a rank that moved no further is left as it is
ROW = {"id": ID, "rank": pl.Int64, "paid": pl.Int64}


class Judged(NamedTuple):
    """One question's part of a refresh."""

    stored: StoredReliabilities
    open_items: pl.DataFrame  # ROW
    needed: int  # the votes that those will take


@receiver(became_current)
def refresh_after_run(run: Run, **_: Any) -> None:
    if run.project and run.project.adaptive:
        enqueue_once(run.project.pk, "refresh", exclusive=False)


def settings_changed(project: Project, changed: set[str]) -> None:
    """Called in the transaction that saves the settings."""
    if not changed & RULES:
        return
    many_items = Item.objects.filter(project=project)[QUICK_ROWS:]
    if not project.adaptive:
        Ranking.objects.filter(project=project).delete()
    elif many_items.exists() or reading.more_rows_than(project, QUICK_ROWS):
        enqueue_once(project.pk, "refresh", exclusive=False)
    else:
        refresh(project)


@task("refresh")
def refresh_job(job: Job) -> None:
    if job.project and job.project.adaptive:
        refresh(job.project)


def refresh(project: Project) -> None:
    with locked(project.pk):
        read_at, mark = time.time(), reading.mark(project)
        spent_before, rules = spent(project), rules_of(project)
    required = reading.visible(Question, project).filter(optional=False)
    parts = [judge_question(question, rules) for question in required]
    # People answer all of an item's questions at once, so the neediest question sets the pace.
    ranking = Ranking(
        project=project, read_at=read_at, forecast=spent_before + max(p.needed for p in parts)
    )
    if claim(ranking, rules, parts):
        rows = pl.concat(part.open_items for part in parts)
        write(ranking, rows.group_by("id").agg(pl.max("rank"), pl.min("paid")), mark)


def judge_question(question: Question, rules: adaptive.Rules) -> Judged:
    snapshot = take_snapshot(question)
    votes = replace(snapshot.votes, classes=snapshot.votes.classes or [""])
    people = snapshot.annotators["kind"] == Annotator.Kind.PERSON.value
    learnt = adaptive.learn(votes, people.to_numpy())
    ids = snapshot.annotators["annotator_id"].to_numpy(), snapshot.classes["label_id"].to_numpy()
    stored = StoredReliabilities(question=question, arrays=reliabilities.pack(learnt, *ids))
    item_ids = snapshot.items["item_id"].to_numpy()
    return Judged(stored, *judge(votes, item_ids, learnt, rules, run_labels(question, snapshot)))


def run_labels(question: Question, snapshot: Snapshot) -> np.ndarray:
    """The current run's label of each item as a code; -1 where its votes have changed since."""
    found = blocks.whole(question.current_run, "labels").select("item_id", "label_id", "votes")
    found = snapshot.items.join(found, on="item_id", how="left", maintain_order="left")
    code = question.of_kind.encode(pl.col("label_id"), snapshot.classes["label_id"])
    same_votes = pl.col("votes") == pl.Series(snapshot.votes.vote_counts)
    return found.select(pl.when(same_votes).then(code).fill_null(-1)).to_series().to_numpy()


def judge(
    votes: Votes,
    item_ids: np.ndarray,
    learnt: adaptive.Reliabilities,
    rules: adaptive.Rules,
    labels: np.ndarray,
) -> tuple[pl.DataFrame, int]:
    parts, needed = [pl.DataFrame(schema=ROW)], 0
    size = BLOCK_CELLS // len(votes.classes)
    for start in range(0, len(item_ids), size):
        items = slice(start, start + size)
        rows = slice(*votes.item.searchsorted([items.start, items.stop]))
        cast = votes.item[rows] - start, votes.annotator[rows], votes.label[rows]
        beliefs = adaptive.believe(learnt, item_ids[items], *cast)
        exported = np.where(labels[items] < 0, beliefs.probabilities.argmax(axis=1), labels[items])
        done = adaptive.retired(beliefs, rules, exported)
        beliefs = beliefs.take(np.flatnonzero(~done & (votes.gold[items] < 0)))
        ranks = rank(levels(beliefs, rules), beliefs.numbers)
        parts.append(pl.DataFrame([beliefs.numbers, ranks, beliefs.paid], ROW))
        needed += adaptive.votes_needed(beliefs, rules, learnt)
    return pl.concat(parts), needed


def claim(ranking: Ranking, rules: adaptive.Rules, parts: list[Judged]) -> bool:
    """Publish the reliabilities, unless newer ones or other settings have come meanwhile."""
    with locked(ranking.pk):
        project = Project.objects.get(pk=ranking.pk)
        before = Ranking.objects.filter(project=project).first() or Ranking(read_at=0)
        if not project.adaptive or rules_of(project) != rules or before.read_at > ranking.read_at:
            return False
        ranking.ready = before.ready
        ranking.save()
        for part in parts:
            if Question.objects.filter(pk=part.stored.pk).exists():
                part.stored.save()
    return True


def write(ranking: Ranking, wanted: pl.DataFrame, mark: reading.Mark) -> None:
    ours = Ranking.objects.filter(pk=ranking.pk, read_at=ranking.read_at)
    changed = changes(ranking.pk, wanted)
    for chunk in changed.iter_slices(CHUNK):
        with locked(ranking.pk):
            if not ours.exists():
                return
            # A later vote or decision has judged its item on more than this refresh has read.
            later = reading.items_touched_after(ranking.pk, mark)
            rows = chunk.filter(~pl.col("id").is_in(later.implode()))
            OpenItem.objects.filter(id__in=listed(rows["id"])).delete()
            insert(OpenItem, rows.drop_nulls(), project_id=ranking.pk)
    if len(changed) > ANALYSED_AFTER:
        analyse(OpenItem)
    with locked(ranking.pk):
        ours.update(ready=True)


def changes(project_id: int, wanted: pl.DataFrame) -> pl.DataFrame:
    """The rows to write. An item that retires has no rank."""
    stored = frame(OpenItem.objects.filter(project=project_id), ROW)
    both = wanted.join(stored, "id", "full", coalesce=True, suffix="_now")
    near = (pl.col("rank") - pl.col("rank_now")).abs() <= SLACK
    same = (near & (pl.col("paid") == pl.col("paid_now"))).fill_null(False)
    return both.filter(~same).select(list(ROW)).sort("id")
