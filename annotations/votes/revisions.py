"""Each write raises its questions' revisions, and a run records the one that it read."""

from collections.abc import Collection
from enum import Enum

from django.db import connection
from django.dispatch import Signal
from django.utils import timezone

from annotations.database import execute
from annotations.models import Question

corrected = Signal()  # with `question_ids`, in the transaction of a correction


class Change(Enum):
    """Each value lists the question's columns that take the new revision."""

    DECISION = ("revision",)  # it is laid over the results, which otherwise hold
    NEWS = ("revision", "votes_revision")  # earlier results are behind
    CORRECTION = ("revision", "votes_revision", "correction_revision")  # they are wrong


def revise(question_ids: Collection[int], change: Change) -> None:
    """Call it under the project's lock, in the transaction of the write."""
    if not question_ids:
        return
    execute(
        f"""UPDATE annotations_question
        SET revised_at = %(now)s, {", ".join(f"{name} = revision + 1" for name in change.value)}
        WHERE id IN ({", ".join(f"{each:d}" for each in question_ids)})""",
        now=connection.ops.adapt_datetimefield_value(timezone.now()),
    )
    if change is Change.CORRECTION:
        corrected.send(None, question_ids=question_ids)


def revise_all(project_id: int, change: Change) -> None:
    revise(list(Question.objects.filter(project=project_id).values_list("id", flat=True)), change)
