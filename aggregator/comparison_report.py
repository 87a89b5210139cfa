"""A comparison as text for a terminal, and as one HTML page that needs no network."""

from collections import defaultdict
from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, NamedTuple

from aggregator.comparison import Comparison

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MEASURES = {
    "accuracy": ("accuracy %", 100, ".2f"),  # heading, scale, format
    "calibration_error": ("calibration error", 1, ".3f"),
    "consensus_loss": ("consensus loss", 1, "#.3g"),
    "entropy": ("entropy", 1, ".3f"),
    "seconds": ("seconds", 1, ".3f"),
}
NOT_RUN = "-"

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Comparison of methods</title>
<style>
body {{ font: 15px/1.5 system-ui, sans-serif; max-width: 72rem; margin: auto; padding: 1rem; }}
h2 {{ font-size: 1.1rem; margin: 2rem 0 .5rem; }}
.table {{ overflow-x: auto; }}
table {{ border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap; }}
th, td {{ padding: .2rem .6rem; border-bottom: 1px solid #ddd; text-align: right; }}
th:first-child {{ text-align: left; }}
.charts {{ display: grid; grid-template-columns: repeat(auto-fill, minmax(min(28em, 100%), 1fr)); }}
</style>
<script>{plotly}</script>
<h1>Comparison of methods</h1>
{tables}
{notes}
<h2>Accuracy by iteration</h2>
<div class="charts">{charts}</div>
</html>
"""


class Table(NamedTuple):
    title: str
    rows: list[list[str]]  # the first is the header

    def text(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
        lines = (
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
            for name, *cells in self.rows
        )
        return "\n".join([self.title, *lines])

    def html(self) -> str:
        header, *rows = ([escape(cell) for cell in row] for row in self.rows)
        lines = ["<th>" + "<th>".join(header), *("<th>" + "<td>".join(row) for row in rows)]
        table = "<table><tr>" + "<tr>".join(lines) + "</table>"
        return f'<h2>{escape(self.title)}</h2><div class="table" tabindex="0">{table}</div>'


def as_text(comparison: Comparison, measures: Sequence[str] = ("accuracy",)) -> str:
    """The means, each of `measures` task by task, the tests and any refusals."""
    blocks = [table.text() for table in _tables(comparison, measures)]
    return "\n\n".join([*blocks, *_refusals(comparison)]) + "\n"


def as_html(comparison: Comparison) -> str:
    from plotly.offline import get_plotlyjs

    config = {"displaylogo": False, "showSendToCloud": False, "responsive": True}
    charts = (
        _chart(comparison, task).to_html(
            full_html=False, include_plotlyjs=False, config=config, default_height="420px"
        )
        for task in comparison.tasks
    )
    return PAGE.format(
        plotly=get_plotlyjs(),
        tables="\n".join(table.html() for table in _tables(comparison, list(MEASURES))),
        notes="\n".join(f"<p>{escape(note)}</p>" for note in _refusals(comparison)),
        charts="\n".join(charts),
    )


def _tables(comparison: Comparison, measures: Sequence[str]) -> list[Table]:
    tables = [_means(comparison)]
    if len(comparison.tasks) > 1:
        if len(comparison.scores) > 1:
            tables.append(_tests(comparison))
        tables += [_by_task(comparison, measure) for measure in measures]
    return tables


def _cell(measure: str, value: float) -> str:
    _, scale, style = MEASURES[measure]
    return format(scale * value, style)


def _means(comparison: Comparison) -> Table:
    rows = [["method", "tasks", *(heading for heading, *_ in MEASURES.values())]]
    for method, scores in comparison.scores.items():
        cells = (_cell(m, comparison.mean(method, m)) if scores else NOT_RUN for m in MEASURES)
        rows.append([method, str(len(scores)), *cells])
    return Table("Means over the tasks that each method ran", rows)


def _by_task(comparison: Comparison, measure: str) -> Table:
    ran = {method: scores for method, scores in comparison.scores.items() if scores}
    rows = [["task", *ran]]
    for task in comparison.tasks:
        found = (scores.get(task) for scores in ran.values())
        rows.append([task, *(_cell(measure, getattr(s, measure)) if s else NOT_RUN for s in found)])
    return Table(f"{MEASURES[measure][0].capitalize()} by task", rows)


def _tests(comparison: Comparison) -> Table:
    def cell(first: str, second: str) -> str:
        test = comparison.test(first, second)
        return f"{('behind', 'level', 'ahead')[test.lead + 1]} {max(test.p, 0.001):.3f}"

    methods = [method for method, scores in comparison.scores.items() if scores]
    rows = [["method", *methods[1:]]]
    for place, first in enumerate(methods[:-1]):
        rows.append([first, *[""] * place, *(cell(first, other) for other in methods[place + 1 :])])
    return Table("Wilcoxon's signed-rank test on accuracy: the row's place, two-sided p", rows)


def _refusals(comparison: Comparison) -> list[str]:
    tasks = defaultdict(list)
    for method, refusals in comparison.refusals.items():
        for task, reason in refusals.items():
            tasks[method, reason].append(task)
    return [f"{m} did not run on {', '.join(names)}: {why}" for (m, why), names in tasks.items()]


def _chart(comparison: Comparison, task: str) -> "Figure":
    from plotly.colors import qualitative
    from plotly.graph_objects import Figure

    figure = Figure()
    for place, (method, scores) in enumerate(comparison.scores.items()):
        if task in scores:
            curve = [100 * accuracy for accuracy in scores[task].by_iteration]
            figure.add_scatter(
                y=curve,
                x0=1,
                name=escape(method, quote=False),  # Plotly reads tags in names and titles
                mode="lines" if len(curve) > 1 else "markers",
                line_color=qualitative.Dark24[place % 24],
            )
    return figure.update_layout(
        title=escape(task, quote=False),
        template="simple_white",
        xaxis_title="iteration",
        yaxis_title="accuracy %",
        margin={"l": 50, "r": 10, "t": 60, "b": 50},
    )
