"""What is visible, what stands and what fills a slot.

Each rule is SQL about a row, given by its alias. The vote path puts them in its own statements,
and the ORM takes them as filters through `Where`.
"""

from collections.abc import Callable, Collection
from typing import Any

from django.db.models import BooleanField, F, Func

from annotations.models import Item

# The imports whose rows count. None means those that are visible now; a reader of several queries
# lists them once, so that an import which lands meanwhile is wholly absent.
Imports = Collection[int] | None
# These end a subquery. The first keeps PostgreSQL to one seek for each row, whatever its
# statistics say. The second lets it join, which is quicker over a whole project.
SEEK, JOIN = "LIMIT 1 OFFSET 0", ""


class Where(Func):
    """`rows.filter(Where(rule, *arguments))`."""

    output_field = BooleanField()

    def __init__(self, rule: Callable[..., str], *arguments: Any) -> None:
        super().__init__(F("pk"))
        self.rule, self.arguments = rule, arguments

    def as_sql(self, compiler: Any, connection: Any, *_: Any, **__: Any) -> tuple[str, tuple[()]]:
        column: Any = self.get_source_expressions()[0]
        return f"({self.rule(compiler.quote_name_unless_alias(column.alias), *self.arguments)})", ()


def visible(row: str, imports: Imports = None) -> str:
    """A row that an import brought appears together with all its others."""
    if imports is None:
        shown = f"(SELECT visible FROM annotations_import WHERE job_ptr_id = {row}.source_id)"
    else:
        shown = f"{row}.source_id IN ({', '.join(f'{each:d}' for each in [0, *imports])})"
    return f"({row}.source_id IS NULL OR {shown})"


def _latest(row: str, table: str, same: str, counts: Callable[[str], str], plan: str = SEEK) -> str:
    return f"""{counts(row)} AND NOT EXISTS (
        SELECT 1 FROM annotations_{table} later
        WHERE later.item_id = {row}.item_id AND later.id + 0 > {row}.id AND {same}
            AND {counts("later")} {plan})"""


def vote_stands(vote: str, imports: Imports = None, plan: str = SEEK) -> str:
    """An annotator's latest visible row for a question on an item, unless it takes away."""
    question = f"later.question_id = {vote}.question_id"
    return f"{vote}.label_id IS NOT NULL AND {_latest_vote(vote, question, imports, plan)}"


def cluster_stands(vote: str, imports: Imports = None, plan: str = SEEK) -> str:
    """Likewise for a clustering's row, which serves every question."""
    latest = _latest_vote(vote, "later.question_id IS NULL", imports, plan)
    return f"{vote}.cluster IS NOT NULL AND {latest}"


def vote_or_cluster_stands(vote: str) -> str:
    return f"{vote_stands(vote)} OR {cluster_stands(vote)}"


def _latest_vote(vote: str, question: str, imports: Imports, plan: str) -> str:
    same = f"{question} AND later.annotator_id = {vote}.annotator_id"
    return _latest(vote, "vote", same, lambda row: visible(row, imports), plan)


def gold_stands(gold: str, imports: Imports = None) -> str:
    same = f"later.question_id = {gold}.question_id"
    latest = _latest(gold, "gold", same, lambda row: visible(row, imports))
    return f"{gold}.label_id IS NOT NULL AND {latest}"


def latest_decision(decision: str) -> str:
    same = f"later.question_id = {decision}.question_id"
    return _latest(decision, "decision", same, lambda row: f"NOT {row}.undone")


def decision_stands(decision: str) -> str:
    return f"{decision}.label_id IS NOT NULL AND {latest_decision(decision)}"


def fills_slots(annotator: str) -> str:
    return f"{annotator}.kind = 'person' AND NOT {annotator}.excluded"


# The rest are about the item `i` and the question `q`.


def _about(row: str) -> str:
    return f"{row}.item_id = i.id AND {row}.question_id = q.id"


ASKED = f"q.project_id = i.project_id AND {visible('q')}"
REQUIRED = f"{ASKED} AND NOT q.optional"
GOLD_LABEL = f"""(
    SELECT g.label_id FROM annotations_gold g WHERE {_about("g")} AND {gold_stands("g")})"""
IS_DECIDED = f"""EXISTS (
    SELECT 1 FROM annotations_decision d WHERE {_about("d")} AND {decision_stands("d")} {SEEK})"""
ITEM_HAS_GOLD = f"""EXISTS (
    SELECT 1 FROM annotations_gold g WHERE g.item_id = i.id AND {gold_stands("g")} {SEEK})"""
# These two take the parameter `annotator`.
OWN_LABEL = f"""(
    SELECT v.label_id FROM annotations_vote v
    WHERE {_about("v")} AND v.annotator_id = %(annotator)s AND {vote_stands("v")})"""
LACKS_OWN_ANSWER = f"""EXISTS (
    SELECT 1 FROM annotations_question q WHERE {REQUIRED} AND {OWN_LABEL} IS NULL {SEEK})"""


def people(imports: Imports = None) -> str:
    """How many of the question's votes fill a slot."""
    return f"""(
        SELECT COUNT(*) FROM annotations_vote v WHERE {_about("v")} AND {vote_stands("v", imports)}
        AND (SELECT {fills_slots("a")} FROM annotations_annotator a WHERE a.id = v.annotator_id))"""


def filled(imports: Imports = None) -> str:
    """The question's filled slots. A known label fills them all."""
    return f"""CASE WHEN {GOLD_LABEL} IS NOT NULL THEN {Item.GOLD}
        WHEN {IS_DECIDED} THEN {Item.DECIDED} ELSE {people(imports)} END"""


def item_filled(imports: Imports = None) -> str:
    """An item has as many filled slots as its emptiest required question."""
    least = f"COALESCE(MIN({filled(imports)}), 0)"
    return f"(SELECT {least} FROM annotations_question q WHERE {REQUIRED})"
