"""The names of a file's fields, as the project is to have them."""

from dataclasses import replace

import orjson
import polars as pl

from aggregator.formats import Ambiguous, Reading
from aggregator.formats.problems import quoted
from annotations import fields
from annotations.imports.options import asked_to_hide
from annotations.models import Import, Project


def respelled(project: Project | None, reading: Reading) -> Reading:
    if not project:
        return reading
    content = fields.respelled(reading.items["content"], project.fields)
    own = fields.respelled(reading.annotators["fields"], fields.hidden_owners(project))
    return replace(
        reading,
        items=reading.items.with_columns(content),
        annotators=reading.annotators.with_columns(own),
    )


def of_items(source: Import, reading: Reading) -> list[str]:
    """A field that was to be hidden is never left shown because its name was mistyped."""
    names = fields.names_in(reading.items["content"].filter(reading.items["content"] != "{}"))
    found = {name.casefold() for name in [*names, *fields.names_in(reading.annotators["fields"])]}
    for key, name in asked_to_hide(source.options).items():
        if key not in found:
            cause = f"The file has no field {quoted(name)} to keep hidden."
            raise Ambiguous(cause, "hidden", names, reading.report.columns)
    return names


def hidden_among(source: Import, names: list[str]) -> list[str]:
    before = fields.hidden_owners(source.project) if source.project else {}
    hidden = {*asked_to_hide(source.options), *map(str.casefold, before)}
    return [name for name in names if name.casefold() in hidden]


def kept_among(items: pl.DataFrame, names: list[str]) -> list[str]:
    """Those that a new item has, or that a known one gains."""
    if items["item_id"].count() == 0:
        return names
    new = items.filter(pl.col("item_id").is_null(), pl.col("content") != "{}")["content"]
    kept = set(fields.names_in(new))
    for claims in map(orjson.loads, items.filter("extends")["fields"]):
        kept.update(name for name, claim in claims.items() if isinstance(claim, str))
    return [name for name in names if name in kept]
