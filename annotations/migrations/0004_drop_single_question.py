"""Drop what moved to the questions, and give decisions a history."""

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models
from django.db.migrations.exceptions import IrreversibleError


def refuse_with_projects(apps, schema_editor):
    """`restore` takes an empty site backwards. The earlier schema cannot hold questions."""
    if apps.get_model("annotations", "Project").objects.exists():
        raise IrreversibleError("To go back to 0.1, restore a backup that was made with it.")


class Migration(migrations.Migration):
    dependencies = [
        ("annotations", "0003_one_question_each"),
    ]

    operations = [
        migrations.CreateModel(
            name="AnnotatorFields",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fields", models.TextField()),
            ],
        ),
        migrations.RemoveField(
            model_name="resultblock",
            name="run",
        ),
        migrations.RemoveConstraint(
            model_name="expiredlease",
            name="lapse_once",
        ),
        migrations.RemoveConstraint(
            model_name="labelclass",
            name="class_name",
        ),
        migrations.RemoveConstraint(
            model_name="requeueditem",
            name="opening_item",
        ),
        migrations.RenameIndex(
            model_name="requeueditem",
            new_name="requeued_order",
            old_name="opening_order",
        ),
        migrations.RemoveField(
            model_name="labelclass",
            name="project",
        ),
        migrations.RemoveField(
            model_name="project",
            name="changed_at",
        ),
        migrations.RemoveField(
            model_name="project",
            name="current_run",
        ),
        migrations.RemoveField(
            model_name="project",
            name="method",
        ),
        migrations.RemoveField(
            model_name="project",
            name="ordered",
        ),
        migrations.RemoveField(
            model_name="project",
            name="params",
        ),
        migrations.RemoveField(
            model_name="project",
            name="prompt",
        ),
        migrations.RemoveField(
            model_name="ranking",
            name="finished_at",
        ),
        migrations.RemoveField(
            model_name="ranking",
            name="run_number",
        ),
        migrations.RemoveField(
            model_name="ranking",
            name="trust",
        ),
        migrations.RemoveField(
            model_name="run",
            name="classes",
        ),
        migrations.AddField(
            model_name="decision",
            name="takes_back",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="decision",
            name="undone",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="decision",
            name="decided_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AlterField(
            model_name="decision",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotations.item"
            ),
        ),
        migrations.AlterField(
            model_name="decision",
            name="label",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="annotations.labelclass",
            ),
        ),
        migrations.AlterField(
            model_name="decision",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotations.project",
            ),
        ),
        migrations.AlterField(
            model_name="decision",
            name="question",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotations.question",
            ),
        ),
        migrations.AlterField(
            model_name="gold",
            name="item",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotations.item",
            ),
        ),
        migrations.AlterField(
            model_name="gold",
            name="label",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotations.labelclass",
            ),
        ),
        migrations.AlterField(
            model_name="import",
            name="kind",
            field=models.CharField(
                choices=[
                    ("votes", "Votes"),
                    ("items", "Items"),
                    ("gold", "Gold labels"),
                    ("annotators", "Hidden fields of annotators"),
                    ("clusters", "Clusterings"),
                    ("vectors", "Vectors, to build clusterings from"),
                    ("media", "Images or audio that items name (zip)"),
                    ("content", "Clusterings from the items' text"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="labelclass",
            name="question",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotations.question",
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="question",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="runs",
                to="annotations.question",
            ),
        ),
        migrations.AlterField(
            model_name="vote",
            name="annotator",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotations.annotator",
            ),
        ),
        migrations.AlterField(
            model_name="vote",
            name="item",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotations.item",
            ),
        ),
        migrations.AddIndex(
            model_name="addedcontent",
            index=models.Index(fields=["item"], name="added_content_item"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("has_gold", True)), fields=["project", "id"], name="item_gold"
            ),
        ),
        migrations.AddIndex(
            model_name="seat",
            index=models.Index(fields=["project", "leased_until"], name="seat_leases"),
        ),
        migrations.AddConstraint(
            model_name="expiredlease",
            constraint=models.UniqueConstraint(
                fields=("annotator", "item"), name="expiredlease_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="labelclass",
            constraint=models.UniqueConstraint(fields=("question", "name"), name="class_name"),
        ),
        migrations.AddConstraint(
            model_name="requeueditem",
            constraint=models.UniqueConstraint(fields=("item",), name="requeued_item"),
        ),
        migrations.AddField(
            model_name="annotatorfields",
            name="annotator",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotations.annotator",
            ),
        ),
        migrations.AddField(
            model_name="annotatorfields",
            name="project",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                to="annotations.project",
            ),
        ),
        migrations.AddField(
            model_name="annotatorfields",
            name="source",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotations.import",
            ),
        ),
        migrations.DeleteModel(
            name="ResultBlock",
        ),
        migrations.AddIndex(
            model_name="annotatorfields",
            index=models.Index(fields=["project", "source", "id"], name="annotator_fields_source"),
        ),
        migrations.RemoveIndex(model_name="vote", name="vote_item"),
        migrations.AddIndex(
            model_name="vote",
            index=models.Index(fields=["item", "question", "annotator"], name="vote_item"),
        ),
        migrations.RemoveIndex(model_name="gold", name="gold_item"),
        migrations.AddIndex(
            model_name="gold", index=models.Index(fields=["item", "question"], name="gold_item")
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["item", "question"], name="decision_item"),
        ),
        migrations.RunPython(migrations.RunPython.noop, refuse_with_projects),
    ]
