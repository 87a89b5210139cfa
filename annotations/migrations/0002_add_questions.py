"""Add what questions need. The columns of large tables are nullable, so none is rebuilt."""

import django.utils.timezone
from django.db import migrations, models

import annotations.models.projects
import annotations.models.questions


def key(to, on_delete=models.CASCADE, **options):
    return models.ForeignKey(f"annotations.{to}", on_delete, **{"related_name": "+"} | options)


def bulk_key(to, **options):
    return key(to, models.DO_NOTHING, db_constraint=False, db_index=False, **options)


def row_id():
    return models.BigAutoField(
        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
    )


class Migration(migrations.Migration):
    # Renaming a model renames its content type.
    dependencies = [
        ("annotations", "0001_initial"),
        ("contenttypes", "0002_remove_content_type_name"),
    ]

    operations = [
        migrations.RenameModel("Outlook", "Ranking"),
        migrations.RenameModel("Lapse", "ExpiredLease"),
        migrations.RenameModel("Opening", "RequeuedItem"),
        migrations.RenameModel("StatisticsBlock", "Block"),
        migrations.RemoveIndex("Seat", "seat_holds"),
        migrations.RenameField("Seat", "held_until", "leased_until"),
        migrations.RenameField("Seat", "opening_cursor", "requeued_cursor"),
        migrations.RenameField("Project", "question", "prompt"),
        migrations.CreateModel(
            "Question",
            [
                ("id", row_id()),
                ("project", key("Project")),
                ("source", key("Import", models.SET_NULL, null=True)),
                (
                    "key",
                    models.CharField(
                        max_length=200, help_text="Its name in files, exports and the API."
                    ),
                ),
                (
                    "prompt",
                    models.CharField(
                        max_length=500,
                        blank=True,
                        help_text="Shown to annotators above the classes.",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        max_length=10,
                        choices=annotations.models.questions.kind_choices,
                        default="choice",
                    ),
                ),
                (
                    "optional",
                    models.BooleanField(
                        default=False,
                        help_text="Annotators may leave it out, and no item waits for it.",
                    ),
                ),
                ("position", models.PositiveIntegerField(default=0)),
                ("method", models.CharField(max_length=40, default="rcm")),
                ("params", models.JSONField(default=dict, blank=True)),
                ("current_run", key("Run", models.SET_NULL, null=True, blank=True)),
                ("revision", models.BigIntegerField(default=0)),
                ("votes_revision", models.BigIntegerField(default=0)),
                ("correction_revision", models.BigIntegerField(default=0)),
                ("revised_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["position", "id"],
                "constraints": [
                    models.UniqueConstraint(fields=["project", "key"], name="question_key")
                ],
            },
        ),
        migrations.CreateModel(
            "StoredReliabilities",
            [
                (
                    "question",
                    models.OneToOneField(
                        "annotations.Question", models.CASCADE, primary_key=True, serialize=False
                    ),
                ),
                ("arrays", models.BinaryField()),
            ],
        ),
        migrations.AddField("Project", "fields", models.JSONField(default=list, blank=True)),
        migrations.AddField("Project", "hidden_fields", models.JSONField(default=list, blank=True)),
        migrations.AddField(
            "Project",
            "questions_version",
            models.CharField(max_length=16, default=annotations.models.projects.new_version),
        ),
        migrations.AddField("LabelClass", "question", key("Question", null=True)),
        migrations.AddField("Decision", "question", key("Question", null=True)),
        migrations.AddField("Run", "question", key("Question", null=True, related_name="runs")),
        migrations.AddField("Run", "revision", models.BigIntegerField(null=True)),
        migrations.AddField("Run", "trial", models.BooleanField(default=False)),
        migrations.AddField("Vote", "question", bulk_key("Question", null=True)),
        migrations.AddField("Gold", "question", bulk_key("Question", null=True)),
        migrations.AddField("Item", "has_gold", models.BooleanField(null=True)),
        migrations.AddField("Ranking", "ready", models.BooleanField(default=False)),
    ]
