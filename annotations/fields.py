"""Items' and annotators' fields: their names, their values, and finding rows by them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import orjson
import polars as pl
from rest_framework import serializers

from annotations.content import is_hidden
from annotations.database import ID, frame, id_chunks
from annotations.models import Annotator, AnnotatorFields, Item, Project
from annotations.votes.lock import locked
from annotations.votes.reading import visible

Values = dict[int, dict[str, str]]  # by id


def text(help_text: str) -> serializers.CharField:
    return serializers.CharField(
        required=False, allow_blank=True, max_length=2000, help_text=help_text
    )


class ItemFieldQuery(serializers.Serializer):
    field = text("Only the items whose field of this name, hidden or not, has `value`.")
    value = text("Empty finds the items that lack the field.")


class AnnotatorFieldQuery(serializers.Serializer):
    annotator_field = text("Only the annotators whose field of this name has `annotator_value`.")
    annotator_value = text("Empty finds the annotators who lack the field.")


def names_in(contents: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(map(orjson.loads, contents))))


def columns(contents: pl.Series, names: Sequence[str]) -> list[pl.Series]:
    """Each named field of these JSON objects, with null where one lacks it."""
    if not names:
        return []
    return (
        contents.str.json_decode(pl.Struct(dict.fromkeys(names, pl.String)))
        .struct.unnest()
        .get_columns()
    )


def note_names(project: Project, names: Iterable[str], hidden: Iterable[str] = ()) -> None:
    with locked(project.pk):
        project.refresh_from_db(fields=["fields", "hidden_fields"])
        project.fields = list(dict.fromkeys([*project.fields, *names]))
        project.hidden_fields += [name for name in hidden if not is_hidden(project, name)]
        project.save(update_fields=["fields", "hidden_fields"])


def find_names_again(project: Project) -> None:
    """After an undo. A hidden name stays hidden, for the next file that brings it."""
    chunks = id_chunks(Item.objects.filter(project=project).exclude(content="{}"))
    found = names_in(chain.from_iterable(c.values_list("content", flat=True) for c in chunks))
    with locked(project.pk):
        Project.objects.filter(pk=project.pk).update(fields=found)


def items_matching(project: Project, query: Mapping[str, Any]) -> pl.Series | None:
    """The ids of the items that an `ItemFieldQuery` asks for, or None if it names no field."""
    if not (name := query.get("field")):
        return None
    found = [pl.Series("id", dtype=ID)]
    for chunk in id_chunks(Item.objects.filter(project=project)):
        rows = frame(chunk, {"id": ID, "content": pl.String})
        (values,) = columns(rows["content"], [name])
        found.append(rows["id"].filter(values.alias("").fill_null("") == query.get("value", "")))
    return pl.concat(found)


def of_annotators(project: Project, **only: Any) -> Values:
    values: Values = defaultdict(dict)
    rows = visible(AnnotatorFields, project).filter(**only).order_by("id")
    for annotator_id, fields in rows.values_list("annotator", "fields"):
        values[annotator_id] |= orjson.loads(fields)
    return {each: {n: text for n, text in own.items() if text} for each, own in values.items()}


def annotator_names(values: Values) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(values.values())))


def hidden_owners(project: Project) -> dict[str, str]:
    """Each name that later files keep hidden, and whether it is an `item`'s or a `worker`'s."""
    of_items = {name.casefold() for name in project.fields}
    theirs = (n for n in annotator_names(of_annotators(project)) if n.casefold() not in of_items)
    return dict.fromkeys(project.hidden_fields, "item") | dict.fromkeys(theirs, "worker")


def respelled(objects: pl.Series, known: Collection[str]) -> pl.Series:
    """These JSON objects, with each name in the letter case that it is known by."""
    spelling = {name.casefold(): name for name in known}
    names = names_in(objects.filter(objects != "{}")) if spelling else []
    wanted = {name: spelling.get(name.casefold(), name) for name in names}
    if not (
        new := {name: to for name, to in wanted.items() if to not in names and name not in known}
    ):
        return objects
    rows = ({new.get(n, n): text for n, text in orjson.loads(each).items()} for each in objects)
    return pl.Series(objects.name, [orjson.dumps(row).decode() for row in rows])


def set_for_annotator(annotator: Annotator, fields: Mapping[str, str | None]) -> None:
    """An empty value removes its field."""
    with locked(annotator.project_id):
        AnnotatorFields.objects.create(
            project_id=annotator.project_id,
            annotator=annotator,
            fields=orjson.dumps(fields).decode(),
        )


def annotators_matching(project: Project, query: Mapping[str, Any]) -> pl.Series | None:
    """As `items_matching`, for an `AnnotatorFieldQuery`."""
    if not (name := query.get("annotator_field")):
        return None
    values, wanted = of_annotators(project), query.get("annotator_value", "")
    everyone = Annotator.objects.filter(project=project).values_list("id", flat=True)
    return pl.Series([n for n in everyone if values.get(n, {}).get(name, "") == wanted], dtype=ID)


def only(rows: pl.DataFrame, column: str, ids: pl.Series | None) -> pl.DataFrame:
    return rows if ids is None else rows.filter(pl.col(column).is_in(ids.implode()))
