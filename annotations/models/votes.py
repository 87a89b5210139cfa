from typing import Self

from django.conf import settings
from django.db import models

from annotations.models.imports import Imported, ImportedQuerySet, bulk_key
from annotations.models.items import Item
from annotations.models.projects import LabelClass


class Annotator(Imported):
    """A base model: a person, with or without an account, a classifier or a clustering."""

    class Kind(models.TextChoices):
        PERSON = "person"
        CLASSIFIER = "classifier"
        CLUSTERING = "clustering"

    name = models.TextField()
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.PERSON)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, on_delete=models.SET_NULL, related_name="annotators"
    )
    # Whether a file that gives this name means this annotator. An account's own is not imported.
    imported = models.BooleanField(default=False, db_default=True)
    excluded = models.BooleanField(db_default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name", "kind"], name="annotator_name"),
            models.UniqueConstraint(fields=["project", "user"], name="annotator_account"),
        ]


class VoteQuerySet(ImportedQuerySet):
    def standing(self) -> Self:
        """Each annotator's newest visible vote on an item. Meant for a few items at a time."""
        newer = Vote.objects.visible().filter(
            item=models.OuterRef("item"),
            annotator=models.OuterRef("annotator"),
            id__gt=models.OuterRef("id"),
        )
        return self.visible().filter(~models.Exists(newer))


class Vote(Imported):
    """Never overwritten: a later row for the same item and annotator supersedes it."""

    class Check(models.TextChoices):
        HIDDEN = "hidden"  # on a gold item that was mixed in
        ROUND = "round"  # in the qualifying round; the annotator then saw the answer

    item = bulk_key(Item)
    annotator = bulk_key(Annotator)
    label = bulk_key(LabelClass, null=True, related_name="+")
    cluster = models.TextField(null=True)  # noqa: DJ001 - a clustering's answer, in place of a label
    seconds = models.FloatField(null=True)
    cast_at = models.DateTimeField(null=True)  # only for votes from the queue, which have no source
    gold_check = models.CharField(max_length=6, choices=Check, null=True)  # noqa: DJ001

    objects = VoteQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        indexes = [
            models.Index(fields=["item", "annotator"], name="vote_item"),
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
