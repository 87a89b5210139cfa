"""Votes, gold labels and decisions. `annotations.votes.rules` says which of their rows stand.

In each table a row without an answer takes the earlier ones away.
"""

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotations.models.annotators import Annotator
from annotations.models.imports import Imported, bulk_key
from annotations.models.items import Item
from annotations.models.projects import Project
from annotations.models.questions import LabelClass, Question


class Vote(Imported):
    """One annotator's answer to one question on one item."""

    class Check(models.TextChoices):
        HIDDEN = "hidden"  # on a gold item that was mixed in
        ROUND = "round"  # in the qualifying round; the annotator then saw the answer

    item = bulk_key(Item, related_name="+")
    annotator = bulk_key(Annotator, related_name="+")
    question = bulk_key(Question, null=True, related_name="+")  # a cluster serves every question
    label = bulk_key(LabelClass, null=True, related_name="+")
    cluster = models.TextField(null=True)  # noqa: DJ001 - a clustering's answer, in place of a label
    seconds = models.FloatField(null=True)
    cast_at = models.DateTimeField(null=True)  # only for votes from the queue, which have no source
    gold_check = models.CharField(max_length=6, choices=Check, null=True)  # noqa: DJ001

    class Meta:
        indexes = [
            models.Index(fields=["item", "question", "annotator"], name="vote_item"),
            models.Index(fields=["project", "source", "id"], name="vote_source"),
            models.Index(
                fields=["annotator", "id"], condition=models.Q(source=None), name="vote_history"
            ),
            models.Index(
                fields=["annotator", "id"],
                condition=models.Q(gold_check__isnull=False),
                name="vote_checks",
            ),
        ]


class Gold(Imported):
    item = bulk_key(Item, related_name="+")
    question = bulk_key(Question, null=True, related_name="+")
    label = bulk_key(LabelClass, null=True, related_name="+")

    class Meta:
        indexes = [
            models.Index(fields=["item", "question"], name="gold_item"),
            models.Index(fields=["project", "source", "id"], name="gold_source"),
        ]


class Decision(models.Model):
    """A reviewer's final label for one question on one item."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="+")
    question = models.ForeignKey(Question, on_delete=models.CASCADE, related_name="+")
    item = models.ForeignKey(Item, on_delete=models.CASCADE, related_name="+")
    label = models.ForeignKey(LabelClass, null=True, on_delete=models.SET_NULL, related_name="+")
    takes_back = models.BooleanField(default=False)  # else a missing label is a deleted class
    reviewer = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, on_delete=models.SET_NULL, related_name="+"
    )
    decided_at = models.DateTimeField(default=timezone.now)
    undone = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["project", "decided_at"], name="decision_order"),
            models.Index(fields=["item", "question"], name="decision_item"),
        ]
