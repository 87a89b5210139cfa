from django.conf import settings
from django.db import models

from annotations.models.imports import Imported, bulk_key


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


class AnnotatorFields(Imported):
    """Hidden fields of an annotator. Of each name, the value in the latest visible row counts."""

    annotator = bulk_key(Annotator, related_name="+")
    fields = models.TextField()  # a JSON object, field to text

    class Meta:
        indexes = [models.Index(fields=["project", "source", "id"], name="annotator_fields_source")]
