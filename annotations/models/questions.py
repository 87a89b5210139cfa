from django.db import models
from django.utils import timezone

from aggregator.methods import DEFAULT_METHOD
from aggregator.questions import DEFAULT_KIND, KINDS, Kind
from annotations.models.imports import Import
from annotations.models.projects import Project


def kind_choices() -> list[tuple[str, str]]:
    return [(kind.name, kind.title) for kind in KINDS.values()]


class Question(models.Model):
    FIRST_KEY = "label"  # of a project that is given only its classes

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="+")
    source = models.ForeignKey(Import, null=True, on_delete=models.SET_NULL, related_name="+")
    key = models.CharField(max_length=200, help_text="Its name in files, exports and the API.")
    prompt = models.CharField(
        max_length=500, blank=True, help_text="Shown to annotators above the classes."
    )
    kind = models.CharField(max_length=10, choices=kind_choices, default=DEFAULT_KIND)
    optional = models.BooleanField(
        default=False, help_text="Annotators may leave it out, and no item waits for it."
    )
    position = models.PositiveIntegerField(default=0)

    method = models.CharField(max_length=40, default=DEFAULT_METHOD)
    params = models.JSONField(default=dict, blank=True)
    current_run = models.ForeignKey(
        "Run", null=True, blank=True, on_delete=models.SET_NULL, related_name="+"
    )

    # `votes.revisions` raises these. The second and third are values that `revision` has had.
    revision = models.BigIntegerField(default=0)
    votes_revision = models.BigIntegerField(default=0)  # after the last change but a decision
    correction_revision = models.BigIntegerField(default=0)  # after the last one that took away
    revised_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="question_key")]

    @property
    def of_kind(self) -> Kind:
        return KINDS[self.kind]


class LabelClass(models.Model):
    question = models.ForeignKey(Question, on_delete=models.CASCADE, related_name="+")
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True, max_length=2000)
    position = models.PositiveIntegerField()
    source = models.ForeignKey(Import, null=True, on_delete=models.CASCADE, related_name="+")

    class Meta:
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint(fields=["question", "name"], name="class_name")]
