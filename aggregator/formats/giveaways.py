"""Content is shown to annotators, so fields that hold the answer are kept out of it."""

import re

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


def without_giveaways(
    content: pl.DataFrame, labels: pl.Series, shown: list[str], context: ReadContext
) -> pl.DataFrame:
    """`labels` are the votes. The files in `shown` say themselves what annotators saw."""
    fields = content["field"].unique(maintain_order=True).to_list()
    fields = [field for field in fields if not context.hidden_name(field)]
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
