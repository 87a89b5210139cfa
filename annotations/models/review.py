from django.conf import settings
from django.db import models

from annotations.models.items import Item
from annotations.models.projects import LabelClass, Project


class Decision(models.Model):
    """A reviewer's final label for an item."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="decisions")
    item = models.OneToOneField(Item, on_delete=models.CASCADE)
    label = models.ForeignKey(LabelClass, on_delete=models.CASCADE, related_name="+")
    reviewer = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, on_delete=models.SET_NULL, related_name="+"
    )
    decided_at = models.DateTimeField(auto_now=True)

    class Meta:
        indexes = [models.Index(fields=["project", "decided_at"], name="decision_order")]

    @property
    def version(self) -> str:
        return self.decided_at.isoformat()
