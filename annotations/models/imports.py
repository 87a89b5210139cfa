from typing import Any

from django.db import models

from annotations.models.jobs import Job, State
from annotations.models.projects import Project


class Import(Job):
    """Rows are written under an import's id, and all appear at once when it turns `visible`."""

    class Kind(models.TextChoices):
        VOTES = "votes", "Votes"
        ITEMS = "items", "Items"
        GOLD = "gold", "Gold labels"
        ANNOTATORS = "annotators", "Hidden fields of annotators"
        CLUSTERS = "clusters", "Clusterings"
        VECTORS = "vectors", "Vectors, to build clusterings from"
        MEDIA = "media", "Images or audio that items name (zip)"
        CONTENT = "content", "Clusterings from the items' text"

    kind = models.CharField(max_length=10, choices=Kind)
    files = models.JSONField(default=list)  # [{"name": as uploaded, "path": in the storage}]
    digest = models.CharField(max_length=64, blank=True)
    options = models.JSONField(default=dict)
    row_prefix = models.CharField(max_length=20, blank=True)  # put before its row-number keys
    report = models.JSONField(default=dict)
    written = models.BooleanField(default=False)  # some of its rows may be in the database
    visible = models.BooleanField(default=False)
    undone = models.BooleanField(default=False)

    @property
    def unconfirmed(self) -> bool:
        """Previewed, or failed: its options can still be corrected."""
        return self.state in (State.PREVIEWED, State.FAILED) and self.task != "undo-import"

    @property
    def in_effect(self) -> bool:
        """Whether it can be undone. A repeated import has no rows, and shares its twin's."""
        return (self.visible or "twin" in self.arguments) and not self.undone

    @property
    def title(self) -> str:
        return ", ".join(file["name"] for file in self.files) or self.get_kind_display()


def bulk_key(to: Any, **options: Any) -> Any:
    """A foreign key on a table of millions of rows.

    It has no index or constraint of its own, since each would slow every import. Whatever
    deletes the other side removes these rows first, in chunks.
    """
    return models.ForeignKey(
        to, on_delete=models.DO_NOTHING, db_constraint=False, db_index=False, **options
    )


class Imported(models.Model):
    """A row that an import may have brought. Read these through `votes.reading.visible`."""

    project = bulk_key(Project)
    source = bulk_key(Import, null=True, related_name="+")

    class Meta:
        abstract = True


class AddedContent(Imported):
    """Fields that an import adds to an item that was there before, kept so they can be undone."""

    item = bulk_key("Item", related_name="+")
    # A JSON object, as Item.content is. A field that the item had already is null here.
    fields = models.TextField()

    class Meta:
        indexes = [
            models.Index(fields=["project", "source", "id"], name="added_content_source"),
            models.Index(fields=["item"], name="added_content_item"),
        ]


class MediaFile(Imported):
    name = models.TextField()  # its path in the zip
    basename = models.TextField()  # items may name it without its folders
    path = models.CharField(max_length=200)  # in the storage; never taken from the upload
    content_type = models.CharField(max_length=40)
    digest = models.CharField(max_length=64)

    class Meta:
        indexes = [
            models.Index(fields=["project", "source", "id"], name="media_source"),
            models.Index(fields=["project", "basename"], name="media_name"),
        ]
