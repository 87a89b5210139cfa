"""A plan in numbers and a few rows, for the preview and for the finished import."""

from collections import Counter
from collections.abc import Collection
from typing import Any

import orjson
import polars as pl

from aggregator.formats.problems import listed
from annotations.imports.plan import Plan, with_ids
from annotations.models import Import, Project
from annotations.votes.questionnaire import fingerprint
from annotations.votes.reading import gold_among, votes_among

SHOWN_ROWS = 6
SHOWN_CHARACTERS = 160


def summarise(source: Import, plan: Plan) -> dict[str, Any]:
    votes = plan.answers.filter(~pl.col("is_clustering"))
    clusterings = int(plan.annotators["is_clustering"].sum())
    used = plan.meanings[pl.concat([votes["meaning"].unique(), plan.gold["meaning"].unique()])]
    counts = overlap(plan) | {
        "items": len(plan.items),
        "new_items": plan.items["item_id"].null_count(),
        "extended_items": int(plan.items["extends"].sum()),
        "annotators": len(plan.annotators) - clusterings,
        "described_annotators": plan.annotators["fields"].count(),
        "classes": used["key", "class_name"].n_unique(),
        "votes": len(votes),
        "withdrawn": len(plan.withdrawn),
        "gold": len(plan.gold),
        "clusterings": clusterings,
        "media": sum(len(archive.digests) for archive in plan.archives),
    }
    told = {
        "Unchanged {:,}: the project has these answers already": counts["repeated"],
        "Replaced {:,}: the project has a different, older answer": counts["replaced"],
        "Withdrawn {:,}: votes in the project that this file marks as rejected": counts[
            "withdrawn"
        ],
        "Extended {:,}: known items that gain content": counts["extended_items"],
        "Kept {:,}: known items keep their content where the file differs": int(
            (~plan.items["agrees"]).sum()
        ),
        "Described {:,}: annotators who get hidden fields": counts["described_annotators"],
    }
    fresh = len(plan.answers) + len(plan.gold) - counts["repeated"]
    others = ("new_items", "extended_items", "withdrawn", "described_annotators")
    unknown: Counter[str] = Counter()
    for label, count in plan.unknown_labels["label", "count"].rows():
        unknown[label] += count
    lines = plan.report.lines() + [line.format(n) for line, n in told.items() if n]
    if plan.hidden_fields:
        lines.append(f"Hidden from annotators: {listed(plan.hidden_fields)}")
    return {
        "counts": counts,
        "changes": bool(fresh or any(counts[name] for name in others)),
        "lines": lines,
        "asked": asked_of(source.project),
        "sample": sample(plan),
        "unknown_labels": list(unknown.items()),
        "questions": questions(plan),
        "fields": plan.fields,
        "columns": list(dict.fromkeys(plan.report.columns)),
        "choices": {"question": plan.report.questions},
    }


def asked_of(project: Project | None) -> str | None:
    """A preview holds while this stays the same."""
    return fingerprint(project.pk, project.questions_version) if project else None


def questions(plan: Plan) -> list[dict[str, Any]]:
    """Each of the file's questions, and where it goes. Those that share a key share its labels."""
    found = plan.meanings.group_by("question", "key", maintain_order=True).agg(
        pl.max("question_id")
    )
    return [
        {
            "name": name,
            "key": key,
            "id": question_id,
            "unknown_labels": plan.unknown_labels.filter(key=key or "")["label", "count"].rows(),
        }
        for name, key, question_id in found.rows()
    ]


def overlap(plan: Plan) -> dict[str, int]:
    """How many of the plan's answers and gold labels repeat a standing one, or replace one."""
    items, annotators = (
        rows.drop_nulls() for rows in (plan.items["item_id"], plan.annotators["annotator_id"])
    )
    counts = {"repeated": 0, "replaced": 0}

    def count(rows: pl.DataFrame, standing: pl.DataFrame, *key: str) -> None:
        rows = with_ids(rows, plan.items, plan.annotators, plan.meanings)
        if "cluster" in rows:  # a cluster has no question, but nor has a new question an id
            asked = pl.col("question_id").fill_null(
                pl.when(pl.col("cluster").is_not_null()).then(0)
            )
            rows, standing = rows.with_columns(asked), standing.with_columns(asked)
        met = rows.join(standing, on=["question_id", *key])
        same = (
            pl.col(a).eq_missing(pl.col(f"{a}_right")) for a in ("label_id", "cluster") if a in met
        )
        repeated = len(met.filter(*same))
        counts["repeated"] += repeated
        counts["replaced"] += len(met) - repeated

    if len(items) and len(annotators) and len(plan.answers):
        count(plan.answers, votes_among(items, annotators), "item_id", "annotator_id")
    if len(items) and len(plan.gold):
        count(plan.gold, gold_among(items), "item_id")
    return counts


def sample(plan: Plan) -> dict[str, Any]:
    rows = next((rows for rows in (plan.answers, plan.gold) if len(rows)), plan.items["item",])
    rows = rows.head(SHOWN_ROWS)
    if rows.is_empty():
        described = plan.annotators.drop_nulls("fields").head(SHOWN_ROWS)
        rows = described.select(annotator="worker", fields=joined(described["fields"].to_list()))
    else:
        if "meaning" in rows and plan.meanings["key"].n_unique() > 1:
            rows = rows.with_columns(question=plan.meanings["key"].gather(rows["meaning"]))
        contents = dict(plan.items.join(rows, on="item", how="semi")["item", "content"].rows())
        rows = rows.with_columns(
            content=joined([contents[key] for key in rows["item"]], plan.hidden_fields)
        )
    order = ["item", "worker", "annotator", "question", "label", "cluster", "content", "fields"]
    shown = (rows[name] for name in order if name in rows)
    rows = rows.select(column.str.head(SHOWN_CHARACTERS) for column in shown if column.count())
    return {"columns": rows.columns, "rows": rows.fill_null("").rows()}


def joined(objects: list[str], without: Collection[str] = ()) -> pl.Series:
    kept = ([t for n, t in orjson.loads(each).items() if n not in without] for each in objects)
    texts = [" · ".join(each) or None for each in kept]
    return pl.Series(texts, dtype=pl.String)
