"""What each chart shows and links to, as plain data. static/js/charts.js draws it."""

from typing import Any

import polars as pl

from aggregator.statistics.labels import BINS, LabelSummary
from annotations.dashboard.annotators import FLAGGED
from annotations.models import Question, Run
from annotations.runs import blocks
from annotations.templatetags.figures import counted
from annotations.templatetags.results import link

Chart = dict[str, Any]
MOST_CLASSES = 20
MOST_POINTS = 1000
TRACE = {
    "consensus_loss": ("Consensus loss", "How far items lie from their groups' means."),
    "entropy": ("Entropy", "How unsure the average item is, in nats."),
    "change": ("Convergence", "The share of the probability that moved."),
}


def margins(question: Question, summary: LabelSummary) -> Chart:
    bars = []
    for place, count in enumerate(summary.margin_histogram):
        low, high = place / BINS, (place + 1) / BINS
        span = {"margin_from": low} | ({"margin_below": high} if high < 1 else {})
        hover = [f"Margin {low:.2f} to {high:.2f}", counted(count, "item")]
        bars.append({"value": count, "hover": hover, "link": link(question, "items", **span)})
    return {"kind": "histogram", "bars": bars}


def balance(question: Question, summary: LabelSummary, classes: list[str]) -> Chart:
    if len(classes) > MOST_CLASSES:
        classes = list(summary.balance)[:MOST_CLASSES]
    bars = []
    for name in classes:
        count = summary.balance.get(name, 0)
        share = f"{count / max(summary.labelled, 1):.1%}"
        bar = {
            "name": name,
            "value": count,
            "text": share,
            "link": link(question, "items", label=name),
        }
        bars.append(bar | {"hover": [name, f"{counted(count, 'item')}, {share}"]})
    return {"kind": "bars", "bars": bars}


def confusion(
    question: Question, cells: pl.DataFrame, names: dict[int, str], **only: int
) -> Chart | None:
    """Of many classes, those that are mixed up the most. `only` narrows the cells' links."""
    shown = list(names)
    if len(shown) > MOST_CLASSES:
        ranked = cells.sort(pl.col("label_id") == pl.col("said_id"), -pl.col("count"))
        involved = ranked.head(2000).select("label_id", "said_id").to_numpy().ravel().tolist()
        chosen = [each for each in dict.fromkeys(involved) if each in names][:MOST_CLASSES]
        shown = [each for each in names if each in chosen]
    cells = cells.filter(pl.col("label_id").is_in(shown))
    if cells.is_empty():
        return None
    totals = dict(cells.group_by("label_id").agg(pl.col("count").sum()).rows())
    within = cells.filter(pl.col("said_id").is_in(shown)).select("label_id", "said_id", "count")
    counts = {(label, said): count for label, said, count in within.rows()}

    # Mix-ups are shaded against the worst of them, below zero, which gives them their own colour.
    mixed = (count / totals[label] for (label, said), count in counts.items() if label != said)
    worst = max([0.15, *mixed])

    def cell(label: int, said: int) -> dict[str, Any]:
        if not (count := counts.get((label, said))):
            return {"value": 0, "hover": ["No votes"]}
        share = count / totals[label]
        return {
            "value": share if label == said else -share / worst,
            "text": f"{share:.0%}" if share >= 0.005 else "",
            "hover": [
                f"Label: {names[label]}",
                f"Vote: {names[said]}",
                f"{counted(count, 'vote')}, {share:.1%} of the row",
            ],
            "link": link(question, "items", label=names[label], said=names[said], **only),
        }

    return {
        "kind": "confusion",
        "names": [names[each] for each in shown],
        "cells": [[cell(label, said) for said in shown] for label in shown],
        "partial": len(shown) < len(names),
    }


def kappas(question: Question, annotators: pl.DataFrame) -> Chart | None:
    pairs = blocks.whole(question.current_run, "pairs")
    rows = pairs.join(annotators, on="annotator_id", maintain_order="left").to_dicts()
    if not any(kappa is not None for row in rows for kappa in row["kappa"]):
        return None
    cells = []
    for row in rows:
        address = link(question, "annotator", row["annotator_id"])
        cells.append(
            [
                None
                if kappa is None
                else {
                    "value": kappa,
                    "text": f"{kappa:.2f}",
                    "hover": [row["name"], other["name"], f"κ {kappa:.2f} on {shared:,} items"],
                    "link": address,
                }
                for other, kappa, shared in zip(rows, row["kappa"], row["shared"], strict=True)
            ]
        )
    return {"kind": "kappa", "names": [row["name"] for row in rows], "cells": cells}


def reliability(question: Question, annotators: pl.DataFrame) -> Chart | None:
    measured = annotators.drop_nulls("accuracy").with_columns(flagged=FLAGGED)
    path, _, query = link(question, "annotators").partition("?")  # a thousand lookups are slow
    points = [
        {
            "x": row["votes"],
            "y": row["accuracy"],
            "group": "Flagged"
            if row["flagged"]
            else "People"
            if row["kind"] == "person"
            else "Models",
            "hover": [
                row["name"],
                f"{row['accuracy']:.0%} of {counted(row['votes'], 'vote')}",
                *row["flags"],
            ],
            "link": f"{path}{row['annotator_id']}/?{query}".rstrip("?"),
        }
        for row in measured.top_k(MOST_POINTS, by="votes").to_dicts()
    ]
    return (
        {"kind": "scatter", "points": points, "partial": len(measured) > len(points)}
        if points
        else None
    )


def diagnostics(runs: list[Run]) -> list[Chart]:
    charts = []
    for figure, (title, meaning) in TRACE.items():
        lines = []
        for run in runs:
            stride = len(run.trace) // MOST_POINTS + 1
            steps = run.trace[::-stride][::-1]
            x, y = ([step[name] for step in steps] for name in ("iteration", figure))
            lines.append({"name": f"Run {run.pk}", "x": x, "y": y})
        text = {"id": f"chart-{figure}", "title": title, "meaning": meaning}
        charts.append({"kind": "lines", "lines": lines, "log": figure == "change", **text})
    return charts
