"""The data set: a row for each item, with its fields and every question's results."""

import polars as pl
from django.db.models import QuerySet

from annotations import fields
from annotations.exports.selection import Frames, Selection, beside
from annotations.models import Item, Question
from annotations.runs import results
from annotations.runs.final import final_for
from annotations.votes import reading
from annotations.votes.questionnaire import class_names

MOST_CHUNK_ITEMS = 10_000  # since content can be long


def dataset(selection: Selection) -> Frames:
    classes = {question: class_names(question) for question in selection.questions}
    columns = {q: q.of_kind.columns(q.key, names) for q, names in classes.items()}
    counted = reading.annotators(selection.project, selection.imports).filter(~pl.col("excluded"))
    size = min(MOST_CHUNK_ITEMS, results.block_size(sum(map(len, columns.values()))))
    for items, on in selection.chunks(size, content=True):
        rows = items.select("item")
        for question, named in columns.items():
            found = final_for(question, items, on, imports=selection.imports, probabilities=True)
            tallies = vote_counts(selection, question, items, on, counted, list(classes[question]))
            figures = pl.when(pl.col("label").is_not_null()).then(pl.col("confidence", "^p_.*$"))
            found = found.with_columns(figures).drop("votes").hstack(tallies)
            # A class that is deleted during the download leaves its column empty.
            missing = pl.Series(dtype=pl.Float64).clear(len(found))
            own = [
                found.get_column(source, default=missing).alias(name)
                for name, source in named.items()
            ]
            rows = beside(rows, own, at=rows.width)
        yield beside(rows, fields.columns(items["content"], selection.project.fields), at=1)


def vote_counts(
    selection: Selection,
    question: Question,
    items: pl.DataFrame,
    on: QuerySet[Item],
    counted: pl.DataFrame,
    class_ids: list[int],
) -> pl.DataFrame:
    """`votes` and `votes_<id>` for each item, of the annotators who are not excluded."""
    votes = reading.votes(question, selection.imports, on).join(
        counted, on="annotator_id", how="semi"
    )
    by_class = {f"votes_{each}": (pl.col("label_id") == each).sum() for each in class_ids}
    tallies = votes.group_by("item_id").agg(votes=pl.len(), **by_class)
    rows = items.select("item_id").join(tallies, on="item_id", how="left", maintain_order="left")
    return rows.drop("item_id").fill_null(0).cast(pl.Int64)
