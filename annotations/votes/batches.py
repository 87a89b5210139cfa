"""An import's rows: written out of sight, shown at once, and hidden and removed by an undo."""

from collections import Counter
from collections.abc import Collection
from typing import Any

import polars as pl
from django.db.models import Model, Q, QuerySet

from annotations.database import (
    ID,
    WRITE_CHUNK,
    among,
    analyse,
    delete_in_chunks,
    frame,
    id_chunks,
    insert,
    writing,
)
from annotations.jobs import progress
from annotations.models import (
    AddedContent,
    Annotator,
    AnnotatorFields,
    Import,
    Item,
    LabelClass,
    MediaFile,
    OpenItem,
    Question,
)
from annotations.models.votes import Decision, Gold, Vote
from annotations.votes import rules
from annotations.votes.lock import locked
from annotations.votes.questions import editing
from annotations.votes.reading import visible, visible_imports
from annotations.votes.revisions import Change, revise, revise_all
from annotations.votes.rules import Where

# The tables that have no constraints, in an order in which their rows can be deleted.
LARGE: list[type[Model]] = [Vote, Gold, AddedContent, AnnotatorFields, MediaFile, Item, Annotator]


def write_rows(source: Import, table: type[Model], rows: pl.DataFrame, **same: int | None) -> None:
    stage = f"Saving {table._meta.verbose_name_plural}"
    for start in range(0, len(rows), WRITE_CHUNK):
        chunk = rows.slice(start, WRITE_CHUNK)
        with writing():
            progress.record(source, progress=start / len(rows), stage=stage)
            insert(table, chunk, project_id=source.project_id, source_id=source.pk, **same)
    if len(rows) > WRITE_CHUNK:
        analyse(table)


def write_votes(source: Import, rows: pl.DataFrame) -> None:
    """A row with neither a label nor a cluster takes that annotator's vote away."""
    # In the order of the table's index, which then grows at its end.
    rows = rows.sort("item_id", "question_id", "annotator_id")
    same = {"question_id": rows["question_id"][0]} if rows["question_id"].n_unique() == 1 else {}
    varying = (column for column in rows if column.count() and column.name not in same)
    write_rows(source, Vote, rows.select(varying), **same)


def write_gold(source: Import, rows: pl.DataFrame) -> None:
    write_rows(source, Gold, rows.sort("item_id"))


def show(source: Import, news: Collection[int], corrections: Collection[int]) -> None:
    """Both list the ids of questions: those that it adds to, and those that it takes from."""
    assert source.project_id
    with editing(source.project_id, recount=False):
        progress.record(source)
        source.visible = True
        source.save(update_fields=["visible"])
        revise(news, Change.NEWS)
        revise(corrections, Change.CORRECTION)


def hide(source: Import) -> None:
    """What its rows replaced stands again. `hand_over` comes first, and `remove` after."""
    assert source.project_id
    with editing(source.project_id, recount=False):
        if Import.objects.filter(pk=source.pk, visible=True).update(visible=False):
            revise_all(source.project_id, Change.CORRECTION)


def hand_over(source: Import) -> Counter[str]:
    """Its items, annotators, classes and questions stay if others use them, and become theirs.

    Returns how many of each stayed.
    """
    assert source.project_id
    stayed: Counter[str] = Counter()
    for owner in [None, *visible_imports(source.project_id)]:
        if owner == source.pk:
            continue
        for noun, table, field, users in _users(source, owner):
            used = pl.concat(frame(rows.distinct(), {field: ID}) for rows in users)[field]
            own = table._default_manager.filter(source=source)
            for part in among(own, "id", used.unique().drop_nulls()):
                if part.exists():
                    stayed[noun] += _give(part, source, owner)
    return stayed


def _give(rows: QuerySet, source: Import, owner: int | None) -> int:
    assert source.project_id
    with editing(source.project_id, recount=False):  # a hidden question or class may come back
        if rows.model is Question:  # with all its classes, or it could not be answered
            LabelClass.objects.filter(source=source, question__in=rows).update(source=owner)
        return rows.update(source=owner)


def _users(source: Import, owner: int | None) -> list[tuple[str, type[Model], str, list[QuerySet]]]:
    """Each table of things that others can use, and the owner's rows that name them."""
    theirs: dict[str, Any] = {"project": source.project_id, "source": owner}
    votes, classes = Vote.objects.filter(**theirs), LabelClass.objects.filter(source=owner)
    labels: list[QuerySet] = [votes, Gold.objects.filter(**theirs)]
    if owner is None:  # what people have since taken back is no reason to keep anything
        decisions = Decision.objects.filter(project=source.project_id)
        labels = [
            votes.filter(Where(rules.vote_stands, [])),
            decisions.filter(Where(rules.decision_stands)),
        ]
    answers = [rows.filter(label__isnull=False) for rows in labels]
    classes = classes.filter(question__project=source.project_id).order_by()
    return [
        ("item", Item, "item_id", [*labels, AddedContent.objects.filter(**theirs)]),
        ("annotator", Annotator, "annotator_id", [votes, AnnotatorFields.objects.filter(**theirs)]),
        ("class", LabelClass, "label_id", labels),
        ("question", Question, "question_id", [*answers, classes]),
    ]


def keep_a_question(source: Import) -> int:
    """Its questions stay if no other required one would be left."""
    assert source.project_id
    with locked(source.project_id):
        others = visible(Question, source.project_id).filter(optional=False)
        if others.exclude(source=source).exists():
            return 0
        return _give(Question.objects.filter(source=source), source, None)


def remove(source: Import) -> None:
    """Delete a hidden import's rows, and what is left in the queue's own rows that names them."""
    assert source.project_id
    own = {"project": source.project_id, "source": source}
    from_queue = Vote.objects.filter(project=source.project_id, source=None)
    delete_in_chunks(from_queue.filter(Q(item__source=source) | Q(question__source=source)))
    for chunk in id_chunks(from_queue.filter(label__source=source)):
        with locked(source.project_id):
            chunk.update(label=None)
    for table in LARGE:
        delete_in_chunks(table._default_manager.filter(**own))
    with locked(source.project_id):
        LabelClass.objects.filter(source=source).delete()
        Question.objects.filter(source=source).delete()


def remove_all(project_id: int) -> None:
    """The large tables' rows of a project that is being deleted."""
    delete_in_chunks(OpenItem.objects.filter(project=project_id))
    for table in LARGE:
        delete_in_chunks(table._default_manager.filter(project=project_id))
