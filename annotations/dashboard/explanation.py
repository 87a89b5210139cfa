"""Why one item has its label."""

from collections import Counter
from typing import Any

import polars as pl
from django.db.models import F

from annotations.access import has_role
from annotations.content import fields_of, hidden_fields
from annotations.models import Flag, Item, Question, Role
from annotations.runs import blocks, results
from annotations.runs.final import final_for
from annotations.runs.freshness import out_of_date
from annotations.votes import decisions, reading
from annotations.votes.questionnaire import class_names


def explain(question: Question, item: Item) -> dict[str, Any]:
    """All that is known of an item, shaped as `ItemDetailSerializer` says."""
    project, run, names = question.project, question.current_run, class_names(question)
    on = Item.objects.filter(pk=item.pk)
    final = final_for(question, pl.DataFrame({"item_id": [item.pk], "item": [item.key]}), on)
    found = blocks.rows_of(run, "labels", item.pk)
    run_label = found["label_id"].first()
    shares = (
        results.probabilities_of(run, item.pk) if run and final["label"][0] and run_label else {}
    )
    in_run = blocks.rows_of(run, "answers", item.pk)
    votes = list(reading.votes_on(question, item))
    counted = {
        (v["annotator_id"], v["label_id"]) for v in votes if v["label_id"] and not v["excluded"]
    }
    then = set(in_run.filter("is_vote")["annotator_id", "said_id"].rows())
    history = decisions.history(question, item)
    latest = decisions.latest(question, item)
    flags = Flag.objects.filter(item=item).order_by("raised_at")
    return {
        **final.select("label", "confidence", "margin", "status").row(0, named=True),
        "label_id": final["label_id"][0],
        "id": item.pk,
        "item": item.key,
        "content": fields_of(project, item.content),
        # Reviewers label too, so only admins see them.
        "hidden_fields": hidden_fields(project, item.content)
        if has_role(project, Role.ADMIN)
        else {},
        "in_run": bool(len(found)),
        "was_given": found["status"].first() == results.GIVEN,
        "out_of_date": out_of_date(question),
        "votes_changed": bool(len(found)) and counted != then,
        "run_label": names.get(run_label),  # type: ignore[arg-type]
        "majority": names.get(_majority([label_id for _, label_id in counted])),
        "gold": names.get(reading.gold(question, on=on)["label_id"].first()),  # type: ignore[arg-type]
        "probabilities": {
            names[each]: shares[each]
            for each in sorted(shares, key=lambda each: -shares[each])
            if each in names
        },
        "answers": _weighed(votes, in_run, names),
        "flags": list(flags.values("comment", "raised_at", by=F("annotator__name"))),
        "decision": latest if latest and latest.label else None,
        "latest": latest,
        "decisions": history,
    }


def _majority(label_ids: list[int]) -> int:
    """0 unless one class has the most votes."""
    (first, most), (_, second), *_ = *Counter(label_ids).most_common(2), (0, 0), (0, 0)
    return first if most > second else 0


def _weighed(
    votes: list[dict[str, Any]], in_run: pl.DataFrame, names: dict[int, str]
) -> list[dict[str, Any]]:
    """The weightiest first. A vote that the run did not count has no weight."""
    weights = {row[0]: row[1:] for row in in_run["annotator_id", "said_id", "weight"].rows()}
    for vote in votes:
        said, weight = weights.get(vote["annotator_id"], (None, None))
        label_id = vote.pop("label_id") or said
        vote |= {"label": names.get(label_id), "weight": weight if label_id == said else None}
    return sorted(votes, key=lambda vote: (vote["weight"] is None, -(vote["weight"] or 0)))
