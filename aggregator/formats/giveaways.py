"""Content is shown to annotators, so fields that hold the answer are kept out of it."""

import re
from collections.abc import Collection

import polars as pl

from aggregator.formats import columns
from aggregator.formats.labels import class_key
from aggregator.formats.problems import quoted
from aggregator.formats.records import ReadContext

# These often hold what is judged, such as the answer to a question.
_JUDGED = re.compile(r"(model|candidate)?(answer|response|result|match|original)(\d*|[a-d])")
_ASKING = {"question", "prompt", "query", "instruction"}
_LONGEST_LABEL = 40  # on average; longer cells are prose


def withheld(field: str) -> str:
    return f"cells of {quoted(field)}, which as content could give the answer away"


def results_among(fields: Collection[str]) -> list[str]:
    """The columns in which the site's own exports of labels hold their results."""
    names = [field.casefold().replace(" ", "_") for field in fields]
    keys = [name.removesuffix("_status") for name in names if name.endswith("_status")]
    starts = [f"{key}_" for key in keys if f"{key}_votes" in names]
    if {"margin", "votes", "status"} <= set(names):
        starts.append("")
    labels = [start.removesuffix("_") or "label" for start in starts]
    own = "|".join(map(re.escape, starts))
    figure = re.compile(f"({own})(confidence|margin|status|votes|votes_.*|p_.*)", re.DOTALL)
    pairs = zip(fields, names, strict=True)
    return [field for field, n in pairs if starts and (figure.fullmatch(n) or n in labels)]


def without_giveaways(
    content: pl.DataFrame, labels: pl.Series, shown: list[str], context: ReadContext
) -> pl.DataFrame:
    """`labels` are the votes. The files in `shown` say themselves what annotators saw."""
    fields = content["field"].unique(maintain_order=True).to_list()
    fields = [field for field in fields if not context.hidden_name(field)]
    if results := results_among(fields):
        kept = content.filter(~pl.col("field").is_in(results))
        context.report.dropped["cells with an export's results"] += len(content) - len(kept)
        content, fields = kept, [field for field in fields if field not in results]
    named = [field for field in fields if columns.mentions(field, "verdict", "answer")]
    if not named:
        return content
    classes = set(map(class_key, labels.unique()))
    asking = not _ASKING.isdisjoint(map(columns.plain, fields))
    open_to_doubt = pl.col("field").is_in(named) & ~pl.col("file").is_in(shown)
    giveaways = []
    for (field,), rows in content.filter(open_to_doubt).group_by("field", maintain_order=True):
        cells = rows["value"]
        are_classes = classes.issuperset(map(class_key, cells.unique()))
        if are_classes or (len(named) < len(fields) and _is_answer(str(field), cells, asking)):
            context.report.dropped[withheld(str(field))] += len(cells)
            giveaways.append(field)
    return content.filter(~(open_to_doubt & pl.col("field").is_in(giveaways)))


def _is_answer(field: str, cells: pl.Series, asking: bool) -> bool:
    if cells.str.len_chars().sum() > _LONGEST_LABEL * len(cells):
        return False
    if not _JUDGED.fullmatch(columns.plain(field)):
        return True
    return not asking and 2 * cells.n_unique() <= len(cells)
