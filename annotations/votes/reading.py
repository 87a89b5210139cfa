"""What is visible and what stands, as query sets and as data frames."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any, TypeVar

import polars as pl
from django.db.models import F, Max, Model, QuerySet
from django.utils import timezone

from annotations.database import ID, among, frame, listed, narrow_frame
from annotations.models import Annotator, Import, Item, LabelClass, Project, Question
from annotations.models.votes import Decision, Gold, Vote
from annotations.votes import rules
from annotations.votes.rules import Imports, Where

Row = TypeVar("Row", bound=Model)
Owner = Project | int | None
Items = QuerySet[Item] | None  # only the rows on these items, which the item index finds
Mark = tuple[int, datetime]  # a moment: the queue's last vote, and the time
FEW_QUESTIONS = 3  # with more, seeking one's votes beats passing all the others'
LABELS = {"item_id": ID, "label_id": ID}


def visible_imports(project: Owner) -> list[int]:
    return list(Import.objects.filter(project=project, visible=True).values_list("id", flat=True))


def visible(table: type[Row], project: Owner, imports: Imports = None) -> QuerySet[Row]:
    """A project's items, annotators, questions, media or other rows that imports can bring."""
    return table._default_manager.filter(Where(rules.visible, imports), project=project)


def classes_of(question: Question | int) -> QuerySet[LabelClass]:
    return LabelClass.objects.filter(Where(rules.visible), question=question)


def classes(question: Question) -> pl.DataFrame:
    """label_id and label, sorted as text: the order in which the library takes them."""
    found = frame(classes_of(question), {"id": ID, "name": pl.String})
    return found.select(label_id="id", label="name").sort("label")


def items(rows: QuerySet[Item]) -> pl.DataFrame:
    """item_id and item (its key), by id."""
    return frame(rows.order_by("id"), {"id": ID, "key": pl.String}).select(item_id="id", item="key")


def annotators(project: Owner, imports: Imports = None) -> pl.DataFrame:
    """annotator_id, worker (the name), kind, excluded and imported."""
    schema = {"id": ID, "name": pl.String, "kind": pl.String}
    flags = {"excluded": pl.Boolean, "imported": pl.Boolean}
    found = frame(visible(Annotator, project, imports).order_by("id"), schema | flags)
    return found.rename({"id": "annotator_id", "name": "worker"})


def _within(rows: QuerySet[Row], project: Owner, on: Items) -> QuerySet[Row]:
    # Given both, the database would walk the project's rows in place of seeking the items'.
    return rows.filter(project=project) if on is None else rows.filter(item__in=on)


def _votes(
    project: Owner,
    imports: Imports = None,
    on: Items = None,
    stands: Callable[..., str] = rules.vote_stands,
) -> QuerySet[Vote]:
    plan = rules.JOIN if on is None else rules.SEEK
    return _within(Vote.objects.filter(Where(stands, imports, plan)), project, on)


def _gold(project: Owner, imports: Imports = None, on: Items = None) -> QuerySet[Gold]:
    return _within(Gold.objects.filter(Where(rules.gold_stands, imports)), project, on)


def _decisions(project: Owner, on: Items = None) -> QuerySet[Decision]:
    return _within(Decision.objects.filter(Where(rules.decision_stands)), project, on)


def votes(question: Question, imports: Imports = None, on: Items = None) -> pl.DataFrame:
    """item_id, annotator_id, label_id and seconds, with those of excluded annotators."""
    project = question.project_id
    if on is None and Question.objects.filter(project=project).count() > FEW_QUESTIONS:
        on = Item.objects.filter(project=project)
    rows = _votes(project, imports, on).filter(question=question)
    return narrow_frame(rows, LABELS | {"annotator_id": ID, "seconds": pl.Float32})


def timed_votes(project: Project, imports: Imports, on: Items) -> pl.DataFrame:
    """Every question's: item_id, annotator_id, question_id, label_id, seconds and cast_at."""
    ids = dict.fromkeys(["item_id", "annotator_id", "question_id", "label_id"], ID)
    rows = _votes(project, imports, on)
    return frame(rows, ids | {"seconds": pl.Float64, "cast_at": pl.Datetime("us")})


def memberships(project: Owner, imports: Imports = None, on: Items = None) -> pl.DataFrame:
    """item_id, annotator_id (the clustering's) and cluster."""
    rows = _votes(project, imports, on, rules.cluster_stands)
    if not Annotator.objects.filter(project=project, kind=Annotator.Kind.CLUSTERING).exists():
        rows = rows.none()
    return frame(rows, {"item_id": ID, "annotator_id": ID, "cluster": pl.String})


def gold(question: Question, imports: Imports = None, on: Items = None) -> pl.DataFrame:
    return frame(_gold(question.project_id, imports, on).filter(question=question), LABELS)


def decisions(question: Question, on: Items = None) -> pl.DataFrame:
    rows = _decisions(question.project_id, on).alias(asked=F("question") + 0)
    return frame(rows.filter(asked=question.pk), LABELS)


def votes_among(item_ids: pl.Series, annotator_ids: pl.Series) -> pl.DataFrame:
    """These annotators' answers and clusters on these items. `source_id` is null if cast here."""
    # The sum keeps the database from seeking every pair of an item and an annotator.
    rows = Vote.objects.alias(by=F("annotator") + 0).filter(
        Where(rules.vote_or_cluster_stands), by__in=listed(annotator_ids)
    )
    ids = dict.fromkeys(["item_id", "annotator_id", "question_id", "label_id", "source_id"], ID)
    return _frame_on(rows, item_ids, ids | {"cluster": pl.String})


def gold_among(item_ids: pl.Series) -> pl.DataFrame:
    rows = Gold.objects.filter(Where(rules.gold_stands))
    return _frame_on(rows, item_ids, LABELS | {"question_id": ID})


def _frame_on(rows: QuerySet, item_ids: pl.Series, schema: dict[str, Any]) -> pl.DataFrame:
    return pl.concat(narrow_frame(part, schema) for part in among(rows, "item", item_ids.sort()))


def ever_cast(items: QuerySet[Item], *, in_queue: bool) -> pl.DataFrame:
    """item, worker and label, by name, and question_id, of every visible vote on these items."""
    names = {"item__key": "item", "annotator__name": "worker", "label__name": "label"}
    rows = Vote.objects.filter(Where(rules.visible, [] if in_queue else None), item__in=items)
    return frame(rows, dict.fromkeys(names, pl.String) | {"question_id": ID}).rename(names)


def votes_on(question: Question, item: Item) -> Iterator[dict[str, Any]]:
    """With each annotator's name, kind and exclusion. Clusters are among them."""
    rows = Vote.objects.filter(Where(rules.vote_or_cluster_stands), item=item)
    rows = rows.filter(question=question) | rows.filter(question=None)
    who = {field: F(f"annotator__{field}") for field in ("name", "kind", "excluded")}
    found = rows.order_by("annotator__name")
    return map(dict, found.values("annotator_id", "label_id", "cluster", "seconds", **who))


def has_votes(project: Owner) -> bool:
    return Vote.objects.filter(Where(rules.vote_stands), project=project).exists()


def more_rows_than(project: Owner, count: int) -> bool:
    """Whether reading the project's votes means reading more than so many rows."""
    return Vote.objects.filter(project=project)[count:].exists()


def last_queue_vote(project: Owner) -> int:
    return Vote.objects.filter(project=project, source=None).aggregate(n=Max("id", default=0))["n"]


def queue_votes_after(project: Owner, vote_id: int) -> QuerySet[Vote]:
    """The rows that the queue has written since, oldest first."""
    return Vote.objects.filter(project=project, source=None, id__gt=vote_id).order_by("id")


def mark(project: Owner) -> Mark:
    return last_queue_vote(project), timezone.now()


def items_touched_after(project: Owner, mark: Mark) -> pl.Series:
    """The ids of the items that have had a vote from the queue, or a decision, since."""
    decided = Decision.objects.filter(project=project, decided_at__gte=mark[1])
    tables = queue_votes_after(project, mark[0]), decided
    return pl.concat(frame(rows, {"item_id": ID}) for rows in tables)["item_id"]


def counts(project: Owner, **only: Any) -> dict[str, int]:
    """What would go with the project, or with one `question` or `label` of it."""
    return {
        "vote": _votes(project).filter(**only).count(),
        "gold label": _gold(project).filter(**only).count(),
        "review decision": _decisions(project).filter(**only).count(),
    }
