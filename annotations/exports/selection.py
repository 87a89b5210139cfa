"""Which part of a project an export holds, and its items in chunks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import polars as pl
from django.db.models import QuerySet

from annotations import fields
from annotations.database import ID, frame, id_chunks
from annotations.models import Item, Project, Question
from annotations.votes import reading
from annotations.votes.questionnaire import find_question, questions_of
from annotations.votes.rules import Where, visible

Frames = Iterator[pl.DataFrame]


class ExportQuery(fields.ItemFieldQuery, fields.AnnotatorFieldQuery):
    question = fields.text("Its key. The data set and the votes have all, unless one is named.")


@dataclass(frozen=True)
class Selection:
    project: Project
    questions: list[Question]
    imports: list[int]
    item_ids: pl.Series | None  # None means all
    annotator_ids: pl.Series | None

    @classmethod
    def of(cls, project: Project, query: Mapping[str, Any], *, one_question: bool) -> "Selection":
        key, imports = query.get("question"), reading.visible_imports(project)
        project.refresh_from_db(fields=["fields"])  # it is written before its import is shown
        return cls(
            project,
            [find_question(project, key)] if key or one_question else questions_of(project),
            imports,
            fields.items_matching(project, query),
            fields.annotators_matching(project, query),
        )

    def chunks(
        self, size: int, *, content: bool = False
    ) -> Iterator[tuple[pl.DataFrame, QuerySet[Item]]]:
        """item_id, item and perhaps content, with a query set for the same range of items.

        The first is empty, so that a file always has its header.
        """
        schema = {"id": ID, "key": pl.String} | ({"content": pl.String} if content else {})
        every = Item.objects.filter(project=self.project)
        for rows in chain([every.none()], id_chunks(every, size)):
            shown = rows.filter(Where(visible, self.imports)).order_by("id")
            items = frame(shown, schema).rename({"id": "item_id", "key": "item"})
            yield fields.only(items, "item_id", self.item_ids), rows


def beside(rows: pl.DataFrame, own: list[pl.Series], at: int) -> pl.DataFrame:
    """Insert users' own columns. One whose name is taken gets `_field` after it."""
    columns, taken = rows.get_columns(), {*rows.columns}
    for place, column in enumerate(own, at):
        name = column.name
        while name in taken or (name != column.name and name in (each.name for each in own)):
            name += "_field"
        taken.add(name)
        columns.insert(place, column.alias(name))
    return pl.DataFrame(columns)
