"""Each project becomes a project with one question, keyed `label`."""

from io import BytesIO

import orjson
import polars as pl
from django.db import migrations
from django.db.models import Max, Min, Q

CHUNK = 50_000  # ids
DECIDED, GOLD = 999_999, 1_000_000
# A run read the question as it is, before a vote from the queue, or before any other change.
CURRENT, BEHIND, CORRECTED = 2, 1, 0


def forwards(apps, schema_editor):
    def rows(model, **where):
        return apps.get_model("annotations", model)._base_manager.filter(**where)

    rows("Run", project=None).delete()
    for project in rows("Project"):
        question = rows("Question").create(
            project=project,
            key="label",
            prompt=project.prompt,
            kind="scale" if project.ordered else "choice",
            method=project.method,
            params=project.params,
            current_run_id=project.current_run_id,
            revision=CURRENT,
            votes_revision=CURRENT,
            correction_revision=BEHIND,
            revised_at=project.changed_at,
        )
        for model in ("LabelClass", "Decision", "Run"):
            rows(model, project=project).update(question=question)
        move_items(rows, project)
        move_runs(rows, project)
        move_previews(rows, project, question)
        for ranking in rows("Ranking", project=project):
            rows("StoredReliabilities").create(question=question, arrays=ranking.trust)
    move_previews(rows, None, None)
    rows("Ranking").filter(Q(finished_at__isnull=False) | Q(run_number__gt=0)).update(ready=True)
    for table, where in (("vote", "label_id IS NOT NULL"), ("gold", "TRUE")):
        span = rows(table).aggregate(first=Min("id", default=0), last=Max("id", default=0))
        for start in range(span["first"], span["last"] + 1, CHUNK):
            schema_editor.execute(
                f"""UPDATE annotations_{table} AS t
                SET question_id = (SELECT id FROM annotations_question WHERE project_id = t.project_id)
                WHERE id >= %s AND id < %s AND {where}""",
                [start, start + CHUNK],
            )


def move_items(rows, project):
    items = rows("Item", project=project)
    decided = rows("Decision", project=project).values("item")
    items.filter(filled=GOLD).update(has_gold=True)
    items.filter(id__in=decided).exclude(filled=GOLD).update(filled=DECIDED)
    rows("OpenItem", id__in=decided).delete()
    contents = items.exclude(content="{}").order_by("id").values_list("content", flat=True)
    names = (name for content in contents.iterator() for name in orjson.loads(content))
    project.fields = list(dict.fromkeys(names))
    project.save(update_fields=["fields"])


def move_runs(rows, project):
    last_vote = rows("Vote", project=project, source=None).aggregate(id=Max("id", default=0))["id"]
    gold = rows("Gold", project=project).filter(Q(source=None) | Q(source__visible=True))
    known = [*gold.values_list("item", flat=True)]
    known += rows("Decision", project=project).values_list("item", flat=True)
    is_known = pl.col("item_id").is_in(pl.Series(known, dtype=pl.Int64).implode())
    for run in rows("Run", project=project).defer("trace", "classes"):
        run.trial = run.method != project.method
        if run.read_at:
            news = BEHIND if run.last_vote_id < last_vote else CURRENT
            run.revision = CORRECTED if run.read_at < project.changed_at else news
        run.save(update_fields=["trial", "revision"])
        for old in rows("ResultBlock", run=run).order_by("first_item_id").iterator(1):
            labels = pl.read_parquet(BytesIO(old.labels))
            labels = labels.with_columns(
                status=pl.when(is_known).then(pl.lit("given")).otherwise("status")
            )
            shares = labels.select("item_id").hstack(pl.read_parquet(BytesIO(old.probabilities)))
            for table, frame in (("labels", labels), ("probabilities", shares)):
                frame.write_parquet(packed := BytesIO(), compression="lz4", statistics=False)
                span = {"first_id": old.first_item_id, "last_id": old.last_item_id}
                rows("Block").create(run=run, table=table, rows=packed.getvalue(), **span)
            old.delete()


def move_previews(rows, project, question):
    """So that one which waits can still be confirmed."""
    for source in rows("Import", project=project, report__has_key="unknown_labels").exclude(
        state="done"
    ):
        unknown = source.report["unknown_labels"]
        found = {
            "name": "",
            "key": "label",
            "id": question and question.pk,
            "unknown_labels": unknown,
        }
        source.report["questions"] = [found]
        source.save(update_fields=["report"])


class Migration(migrations.Migration):
    dependencies = [("annotations", "0002_add_questions")]

    # The next migration goes backwards only on a site without projects, so nothing is left to do.
    operations = [migrations.RunPython(forwards, migrations.RunPython.noop)]
