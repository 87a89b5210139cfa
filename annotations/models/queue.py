from django.db import models

from annotations.models.items import Item
from annotations.models.projects import Project
from annotations.models.votes import Annotator


class Flag(models.Model):
    """An annotator's request that a reviewer look at an item. A later decision settles it."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="flags")
    item = models.ForeignKey(Item, on_delete=models.CASCADE, related_name="flags")
    annotator = models.ForeignKey(Annotator, on_delete=models.CASCADE, related_name="+")
    comment = models.TextField(blank=True, max_length=2000)
    raised_at = models.DateTimeField(auto_now=True)
