"""Which columns of a table hold answers, and which one names their question."""

import re

from aggregator.formats import columns
from aggregator.formats.grid import SITE_VOTES, own_header
from aggregator.formats.records import ReadContext
from aggregator.formats.table import Table, looks_like_labels

QUESTION_NAMES = ("question", "question_id", "question_name", "aspect", "criterion", "dimension")


def is_site_votes(table: Table) -> bool:
    """Whether this is the site's export of votes, in which each row names its question."""
    return own_header(table.names) == SITE_VOTES


def key_columns(table: Table, context: ReadContext) -> list[str]:
    """The filled columns that are named as the questions of a project with several."""
    if not context.takes_several or is_site_votes(table):
        return []
    if table.own:
        return [name for name in table.filled if name == "label" and context.key_of(name)]
    taken = [table.chosen(context, role) or table.find(role) for role in ("item", "worker")]
    return [name for name in table.filled if name not in taken and context.key_of(name)]


def question_column(table: Table, context: ReadContext, item: str, free: list[str]) -> str | None:
    """A column that says which question a row answers. Else `question` is an item's content."""
    name = table.find(*QUESTION_NAMES)
    if name is None or name not in free:
        return None
    if is_site_votes(table) or not table.follows(table[item], name):
        return name
    by_keys = context.questions and (context.takes_several or context.kind == "gold")
    values = table[name].drop_nulls().head(1000).unique()
    return name if by_keys and any(map(context.key_of, values)) else None


def keyed_answers(
    table: Table, context: ReadContext, item: str, label: str | None, keyed: list[str]
) -> tuple[list[str], bool]:
    """The answers among the columns named as keys and the `label` that is named as none, and
    whether their names are those of their questions."""
    wanted = context.options.question
    if wanted and not columns.named(keyed, wanted):
        unnamed = columns.named(keyed, "label") or label
        return ([unnamed], False) if unnamed else (keyed, True)
    if label and label not in keyed and len(keyed) < len(context.questions or ()):
        describes = table[item].n_unique() < len(table.lines) and table.follows(table[item], label)
        return keyed if describes else [label, *keyed], True
    return keyed, True


def is_rivalled(table: Table, item: str, worker: str, label: str) -> bool:
    """A `label` that never changes within an item may describe it, while another column
    holds the votes. Then both are offered as questions."""
    rivals = [n for n in table.filled if n not in (item, worker, label) and _may_answer(table, n)]
    if columns.plain(label) == "label":
        rivals = [name for name in rivals if looks_like_labels(table[name].head(1000))]
    if not rivals or not table.follows(table[item], label):
        return False
    return any(_varies(table, name, item, worker) for name in rivals)


def possible_answers(table: Table, others: list[str], fields: list[str]) -> list[str]:
    """Where no column is named like a label, each that could be one is a question."""
    possible = [name for name in others if _may_answer(table, name)]
    # Annotators who always agree make their answers look like content, so those count too.
    answers = [
        name
        for name in possible
        if name not in fields or columns.means(name, "label") or looks_like_labels(table[name])
    ] or possible
    if not answers and len(table.lines):
        raise table.ask("label", "no column is known to hold the label")
    return answers


def without_attributes(
    table: Table, context: ReadContext, answers: list[str], item: str, worker: str
) -> list[str]:
    """Nobody picks among the `answers` where all are read. So beside one that is plainly an
    answer, those that just describe the item or the annotator go."""
    varying = [name for name in answers if _varies(table, name, item, worker)]
    if not any(looks_like_labels(table[name]) for name in varying):
        return answers
    return [n for n in answers if n in varying or columns.means(n, "label") or context.key_of(n)]


def further_answers(table: Table, others: list[str], item: str, worker: str) -> list[str]:
    """Those that are plainly answers too, beside a column that is named like a label."""
    return [
        name
        for name in others
        if _may_answer(table, name)
        and _varies(table, name, item, worker)
        and looks_like_labels(table[name])
    ]


def _varies(table: Table, name: str, *keys: str) -> bool:
    return not any(table.follows(table[key], name) for key in keys)


def _may_answer(table: Table, name: str) -> bool:
    known = columns.is_aside(name) or is_status(name) or columns.roles([name]) - {"label"}
    return not (known or name in table.unnamed or is_id(name) or is_prose(table, name))


def is_prose(table: Table, name: str) -> bool:
    """A `response` full of sentences is what was judged, not the judgment."""
    if columns.plain(name) == "label" or not columns.means(name, "label"):
        return False
    cells = table[name].drop_nulls().head(200)
    return bool(cells.str.len_chars().sum() > 50 * len(cells) and cells.n_unique() > 1)


def is_status(name: str) -> bool:
    return bool(re.fullmatch("(assignment|vote|review|approval)?status", columns.plain(name)))


def is_id(name: str) -> bool:
    return bool(re.search(r"(^|[_ .-])(?i:id)$|[a-z]I[dD]$", name))
