import secrets

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models


def between(low: float, high: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


def new_version() -> str:
    return secrets.token_hex(8)


class Project(models.Model):
    name = models.CharField(max_length=200)
    instructions = models.TextField(blank=True, max_length=50_000)
    votes_per_item = models.PositiveSmallIntegerField(
        default=3, validators=between(1, 1000), help_text="Each from a different person."
    )
    hold_minutes = models.PositiveSmallIntegerField(
        "Minutes that an item is held",
        default=10,
        validators=between(1, 1440),
        help_text="After that, an unanswered item goes to someone else.",
    )

    gold_rate = models.FloatField(
        "Share of gold checks",
        default=0.1,
        validators=between(0, 1),
        help_text="From 0 to 1: how often an annotator gets a gold item, without being told.",
    )
    qualifying_items = models.PositiveSmallIntegerField(
        "Items in the qualifying round",
        default=0,
        validators=between(0, 1000),
        help_text="Newcomers first label this many gold items, and see the right answers.",
    )
    min_gold_score = models.FloatField(
        "Lowest gold score",
        default=0,
        validators=between(0, 1),
        help_text="From 0 to 1: someone whose share of right answers is lower is paused.",
    )

    adaptive = models.BooleanField(
        "Adaptive voting",
        default=False,
        help_text="Send votes to doubtful items, in place of a fixed number for each.",
    )
    target_confidence = models.FloatField(
        default=0.9,
        validators=between(0.5, 1),
        help_text="An item retires once its label is this sure. With 1, the budget alone decides.",
    )
    budget = models.PositiveIntegerField(
        null=True,
        blank=True,
        help_text="The most votes to collect here, gold checks included. Imported votes are free. "
        "Empty means no limit.",
    )
    min_votes = models.PositiveSmallIntegerField(
        "Fewest votes for an item",
        default=0,
        validators=between(0, 1000),
        help_text="By people. With 0, an item can retire on the votes of models that proved good.",
    )
    max_votes = models.PositiveSmallIntegerField(
        "Most votes for an item", default=7, validators=between(1, 1000)
    )
    automatic_runs = models.BooleanField(
        "Aggregate automatically",
        default=False,
        help_text="Keeps the dashboard current as votes arrive. Adaptive voting always does.",
    )

    fields = models.JSONField(default=list, blank=True)  # the names in its items' content
    hidden_fields = models.JSONField(default=list, blank=True)  # names; letter case is ignored
    # New after each import, undo and change of a question or a class, so that caches notice.
    questions_version = models.CharField(max_length=16, default=new_version)
    created_at = models.DateTimeField(auto_now_add=True)
    deleted = models.BooleanField(default=False)  # hidden at once, while a job removes its rows


class Role(models.TextChoices):
    """Each role may do all that those before it may."""

    ANNOTATOR = "annotator"
    REVIEWER = "reviewer"
    ADMIN = "admin"


class Member(models.Model):
    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="members")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="memberships"
    )
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="member_once")]
