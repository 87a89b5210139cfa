from django.conf import settings
from django.db import models
from django.utils import timezone

from annotations.models.projects import Project


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    PREVIEWED = "previewed"  # an import that waits for its admin to confirm it
    DONE = "done"
    FAILED = "failed"


UNFINISHED = [State.QUEUED, State.RUNNING]


class Queue(models.TextChoices):
    INTERACTIVE = "interactive"  # what a person is waiting on
    BACKGROUND = "background"  # long imports, automatic runs and clean-ups


class Job(models.Model):
    """Work for a worker. `annotations.jobs.registry` has the function for each task."""

    # No project yet: the preview of a file that will become one.
    project = models.ForeignKey(Project, null=True, on_delete=models.SET_NULL, related_name="jobs")
    task = models.CharField(max_length=20)
    arguments = models.JSONField(default=dict)
    queue = models.CharField(max_length=12, choices=Queue, default=Queue.INTERACTIVE)
    exclusive = models.BooleanField(default=False)  # such jobs of a project run one at a time
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0)
    stage = models.CharField(max_length=100, blank=True)
    error = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, on_delete=models.SET_NULL, related_name="+"
    )
    queued_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    seen_at = models.DateTimeField(default=timezone.now)  # last sent, or last heard from

    class Meta:
        indexes = [models.Index(fields=["state"], name="job_state")]
        constraints = [
            models.UniqueConstraint(
                fields=["project"],
                condition=models.Q(exclusive=True, state=State.RUNNING),
                name="one_exclusive_job",
            )
        ]

    @property
    def unfinished(self) -> bool:
        return self.state in UNFINISHED


class WorkerPulse(models.Model):
    queue = models.CharField(max_length=12, choices=Queue, primary_key=True)
    seen_at = models.DateTimeField()
