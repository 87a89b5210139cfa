"""Each export as a series of small frames, so that memory does not grow with the project."""

from collections.abc import Callable, Iterator

import polars as pl

from annotations import stored
from annotations.dashboard.scoring import annotator_report
from annotations.database import id_chunks
from annotations.models import Annotator, Decision, Gold, Item, Project, Run, Vote
from annotations.runs import results
from annotations.runs.final import settle

Frames = Iterator[pl.DataFrame]
LABEL_COLUMNS = ["item", "label", "confidence", "margin", "votes", "status"]
VOTE_COLUMNS = ["item", "worker", "label", "kind"]
VOTE_CHUNK_ITEMS = 5000


def item_chunks(project: Project, imports: list[int], size: int) -> Iterator[pl.DataFrame]:
    """At least one, even if it is empty, so that a file always has its header."""
    yield stored.items(Item.objects.none(), imports)
    for chunk in id_chunks(Item.objects.filter(project=project), size):
        yield stored.items(chunk, imports)


def of_items(project: Project, items: pl.DataFrame) -> dict[str, object]:
    """A filter for the rows of these items, which the database answers from its item index."""
    span = (items["item_id"].first() or 0, items["item_id"].last() or 0)
    return {"item__in": Item.objects.filter(project=project, id__range=span)}


def labels(project: Project, *, probabilities: bool = False) -> Frames:
    run, imports, classes = (
        project.current_run,
        stored.visible_imports(project),
        stored.classes(project),
    )
    size = results.block_size(len(classes))
    for items in item_chunks(project, imports, size):
        found = results_for(run, items, probabilities=probabilities)
        settled = settle(
            items.join(found.drop("item"), on="item_id", how="left", maintain_order="left"),
            gold=stored.gold(Gold.objects.filter(**of_items(project, items)), imports),
            decisions=stored.decisions(Decision.objects.filter(**of_items(project, items))),
            classes=classes,
        ).with_columns(pl.col("votes").fill_null(0))
        shares = [share(settled, *each) for each in classes.rows()] if probabilities else []
        yield settled.select(*LABEL_COLUMNS, *shares)


def results_for(run: Run | None, items: pl.DataFrame, *, probabilities: bool) -> pl.DataFrame:
    if not run or items.is_empty():
        return results.from_parquet([])
    ids = items["item_id"]
    found = results.between(run, ids[0], ids[-1], probabilities=probabilities)
    if not Run.objects.filter(pk=run.pk, pruned=False).exists():
        # A broken download is better than one whose later items seem unlabelled.
        raise RuntimeError("newer runs replaced this one during its export")
    return found


def share(settled: pl.DataFrame, class_id: int, name: str) -> pl.Expr:
    in_run = pl.col("confidence").is_not_null()
    computed = pl.col(str(class_id)) if str(class_id) in settled else pl.when(in_run).then(0.0)
    known = pl.col("status").is_in(["gold", "reviewed"])
    certain = (pl.col("label_id") == class_id).cast(pl.Float64)
    return pl.when(known).then(certain).otherwise(computed).alias(f"p_{name}")


def answers(project: Project) -> Frames:
    imports = stored.visible_imports(project)
    annotators, classes = stored.annotators(project), stored.classes(project)
    for items in item_chunks(project, imports, VOTE_CHUNK_ITEMS):
        rows = stored.votes(Vote.objects.filter(**of_items(project, items)), imports)
        yield (
            rows.join(items, on="item_id", maintain_order="left")
            .join(annotators, on="annotator_id", maintain_order="left")
            .join(classes, on="label_id", how="left", maintain_order="left")
        )


def votes(project: Project) -> Frames:
    for rows in answers(project):
        yield rows.drop_nulls("label").select(VOTE_COLUMNS)


def clusters(project: Project) -> Frames:
    for rows in answers(project):
        members = rows.filter(pl.col("kind") == Annotator.Kind.CLUSTERING.value)
        yield members.select("item", pl.col("worker").alias("clustering"), "cluster")


def annotators(project: Project) -> Frames:
    yield annotator_report(project)


TABLES: dict[str, tuple[str, Callable[[Project], Frames]]] = {
    "export": ("Final labels", labels),
    "probabilities": ("Class probabilities", lambda project: labels(project, probabilities=True)),
    "votes": ("All votes", votes),
    "annotators": ("Annotator report", annotators),
    "clusters": ("Clusterings", clusters),
}
