"""A plan in numbers and a few rows, for the preview and for the finished import."""

from collections.abc import Iterable
from typing import Any

import orjson
import polars as pl
from django.db.models import F

from annotations import stored
from annotations.database import among, listed
from annotations.imports.plan import Plan, with_ids
from annotations.models import Gold, Import, Vote

SHOWN_ROWS = 6
SHOWN_CHARACTERS = 160


def summarise(source: Import, plan: Plan) -> dict[str, Any]:
    votes = plan.answers.filter(~pl.col("is_clustering"))
    clusterings = int(plan.annotators["is_clustering"].sum())
    counts = overlap(source, plan) | {
        "items": len(plan.items),
        "new_items": plan.items["item_id"].null_count(),
        "extended_items": plan.items["added"].count(),
        "annotators": len(plan.annotators) - clusterings,
        "classes": len({*votes["label"].unique(), *plan.gold["label"].unique()}),
        "votes": len(votes),
        "gold": len(plan.gold),
        "clusterings": clusterings,
        "media": sum(len(archive.digests) for archive in plan.archives),
    }
    lines = plan.report.lines()
    if counts["repeated"]:
        lines.append(f"Unchanged {counts['repeated']:,}: the project has these answers already")
    if counts["replaced"]:
        lines.append(f"Replaced {counts['replaced']:,}: the project has a different, older answer")
    if counts["extended_items"]:
        lines.append(f"Extended {counts['extended_items']:,}: known items that gain content")
    if kept := len(plan.items.filter(~pl.col("agrees"))):
        lines.append(f"Kept {kept:,}: known items keep their content where the file differs")
    fresh = len(plan.answers) + len(plan.gold) - counts["repeated"]
    return {
        "counts": counts,
        "changes": bool(fresh or counts["new_items"] or counts["extended_items"]),
        "lines": lines,
        "sample": sample(plan),
        "unknown_labels": plan.unknown_labels["label", "count"].rows(),
        "columns": list(dict.fromkeys(plan.report.columns)),
        "choices": {"question": plan.report.questions},
    }


def overlap(source: Import, plan: Plan) -> dict[str, int]:
    """How many of the plan's answers and gold labels repeat a standing one, or replace one."""
    imports, classes = stored.visible_imports(source.project), stored.classes(source.project)
    items, annotators = plan.items["item_id"].drop_nulls(), plan.annotators["annotator_id"]
    # The sum keeps the database from seeking every pair of an item and an annotator.
    theirs = Vote.objects.alias(by=F("annotator") + 0).filter(
        by__in=listed(annotators.drop_nulls())
    )
    counts = {"repeated": 0, "replaced": 0}

    def count(rows: pl.DataFrame, standing: Iterable[pl.DataFrame], *key: str) -> None:
        old = pl.concat(standing)
        met = with_ids(plan, rows, classes).join(old, on=key)
        same = (
            pl.col(a).eq_missing(pl.col(f"{a}_right")) for a in ("label_id", "cluster") if a in met
        )
        repeated = len(met.filter(*same))
        counts["repeated"] += repeated
        counts["replaced"] += len(met) - repeated

    if len(items) and annotators.count():
        parts = among(theirs, "item", items.sort())
        count(plan.answers, (stored.votes(p, imports) for p in parts), "item_id", "annotator_id")
    if len(items) and len(plan.gold):
        parts = among(Gold.objects.all(), "item", items.sort())
        count(plan.gold, (stored.gold(part, imports) for part in parts), "item_id")
    return counts


def sample(plan: Plan) -> dict[str, Any]:
    rows = next((rows for rows in (plan.answers, plan.gold) if len(rows)), plan.items["item",])
    rows = rows.head(SHOWN_ROWS).drop("is_clustering", "seconds", strict=False)
    contents = dict(plan.items.join(rows, on="item", how="semi")["item", "content"].rows())
    texts = [" · ".join(orjson.loads(contents[key]).values()) or None for key in rows["item"]]
    rows = rows.with_columns(content=pl.Series(texts, dtype=pl.String))
    rows = rows.select(column.str.head(SHOWN_CHARACTERS) for column in rows if column.count())
    return {"columns": rows.columns, "rows": rows.fill_null("").rows()}
