"""A run's statistics with names in place of codes, as plain data and as text."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from aggregator.result import Result
from aggregator.statistics import Statistics, label_summary

LISTED = 10  # classes and mix-ups in the text


def figures(result: Result, statistics: Statistics) -> dict[str, Any]:
    classes, models = pl.Series(result.classes), statistics.annotators["name"]

    def named(cells: pl.DataFrame) -> pl.DataFrame:
        return cells.with_columns(label=classes[cells["label"]], said=classes[cells["said"]])

    confusion = named(statistics.confusion).to_dicts()
    for cell in confusion:
        cell["examples"] = [result.items[item] for item in cell["examples"] or []]
    own = named(statistics.annotator_confusion)
    return {
        "method": result.method,
        "votes": len(result.votes.item),
        **statistics.agreement._asdict(),
        "gold": statistics.gold and statistics.gold._asdict(),
        **label_summary(result.to_frame())._asdict(),
        "annotators": statistics.annotators.sort(-pl.col("votes"), "name").to_dicts(),
        "pairs": {
            "annotators": models[statistics.pairs.models].to_list(),
            "kappa": statistics.pairs.kappa,
            "shared": statistics.pairs.shared,
        },
        "confusion": confusion,
        "annotator_confusion": own.select(
            pl.lit(models[own["model"]]), "label", "said", "count"
        ).to_dicts(),
    }


def lines(figures: dict[str, Any]) -> Iterator[str]:
    yield from _table(_headlines(figures), text_columns=2)
    yield ""
    balance = [(name, f"{n:,}") for name, n in list(figures["balance"].items())[:LISTED]]
    yield from _table([("Class", "Items"), *balance], text_columns=1)
    mixed = [cell for cell in figures["confusion"] if cell["label"] != cell["said"]][:LISTED]
    if rows := [(cell["label"], cell["said"], f"{cell['count']:,}") for cell in mixed]:
        yield ""
        yield from _table([("Label", "Taken for", "Votes"), *rows], text_columns=2)
    yield ""
    titles = "Annotator Flags Votes Accuracy Interval Consensus Others Gold Seconds".split()  # noqa: SIM905
    yield from _table([titles, *map(_record, figures["annotators"])], text_columns=2)


def _headlines(figures: dict[str, Any]) -> list[tuple[str, str]]:
    statuses = ", ".join(f"{n:,} {status}" for status, n in figures["statuses"].items())
    rows = [
        ("Method", figures["method"]),
        ("Votes", f"{figures['votes']:,}"),
        ("Items", f"{figures['items']:,} ({statuses})"),
        ("Expected wrong labels", f"{figures['expected_wrong']:,.0f}"),
        ("Krippendorff's alpha", _shown(figures["krippendorff_alpha"], ".4f")),
        ("Fleiss' kappa", _shown(figures["fleiss_kappa"], ".4f")),
    ]
    if figures["ordinal_alpha"] is not None:
        rows.append(("Ordinal alpha", f"{figures['ordinal_alpha']:.4f}"))
    if gold := figures["gold"]:
        text = "{accuracy:.1%} ({low:.1%} to {high:.1%}) on {items:,} items, cross-validated"
        rows.append(("Accuracy on gold", text.format(**gold)))
    return rows


def _record(row: dict[str, Any]) -> list[str]:
    measured = row["accuracy"] is not None
    return [
        row["name"],
        ", ".join(row["flags"]),
        f"{row['votes']:,}",
        _shown(row["accuracy"], ".0%"),
        f"{row['accuracy_low']:.0%}-{row['accuracy_high']:.0%}" if measured else "-",
        *(
            _shown(row[name], ".0%")
            for name in ("agreement", "agreement_with_others", "gold_score")
        ),
        _shown(row["median_seconds"], ".1f"),
    ]


def _shown(figure: float | None, style: str) -> str:
    return "-" if figure is None else format(figure, style)


def _table(rows: Sequence[Sequence[str]], text_columns: int) -> Iterator[str]:
    # A name must not steer the terminal, nor widen every row.
    rows = [[cell if cell.isprintable() else repr(cell) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), 40) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.ljust(width) if place < text_columns else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        yield "  ".join(cells).rstrip()
