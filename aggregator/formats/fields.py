"""The fields of items and annotators, checked and gathered into one JSON object each."""

from collections.abc import Sequence

import polars as pl

from aggregator.errors import InputError
from aggregator.formats.giveaways import without_giveaways
from aggregator.formats.problems import Ambiguous, place, quoted
from aggregator.formats.records import Part, ReadContext, first_clash


def described_items(
    items: pl.DataFrame,
    content: pl.DataFrame,
    labels: pl.Series,
    parts: Sequence[Part],
    context: ReadContext,
) -> pl.DataFrame:
    if len(parts) > 1:
        items = items.filter(pl.col("item").is_first_distinct())
    content = content.drop_nulls().unique(
        ["item", "field", "value"], keep="first", maintain_order=True
    )
    shown = [file for file, found in parts if found.shown_content]
    content = without_giveaways(_checked(content, context), labels, shown, context)
    items = _with_objects(items, content, "item", "content")
    numbered = [file for file, found in parts if found.numbered_items]
    return items.select(
        "item", "content", pl.col("file").is_in(numbered).alias("numbered"), "file", "line"
    )


def described_annotators(
    rows: pl.DataFrame, fields: pl.DataFrame, parts: Sequence[Part], context: ReadContext
) -> pl.DataFrame:
    annotators = rows.select("worker", "kind", "file", "line")
    annotators = annotators.filter(pl.col("worker").is_first_distinct())
    if len(parts) > 1:
        shared = rows.select("worker", "file").unique()["worker"].value_counts()["count"] > 1
        reason = "annotators who have the same name in several files"
        context.report.merged[reason] += int(shared.sum())
    fields = fields.drop_nulls().unique(
        ["worker", "field", "value"], keep="first", maintain_order=True
    )
    if clash := first_clash(fields, "worker", "field"):
        raise InputError(_contradiction("annotator", "worker", *clash))
    numbered = pl.col("file").is_in([file for file, found in parts if found.numbered_workers])
    return _with_objects(annotators, fields, "worker", "fields").select(
        "worker", "kind", numbered.alias("numbered"), "file", "fields", "line"
    )


def _with_objects(owners: pl.DataFrame, fields: pl.DataFrame, key: str, name: str) -> pl.DataFrame:
    if fields.is_empty():
        return owners.with_columns(pl.lit("{}").alias(name))
    members = fields.select(key, (_as_json("field") + ":" + _as_json("value")).alias(name))
    objects = members.group_by(key).agg(pl.col(name).str.join(","))
    owners = owners.join(objects, on=key, how="left", maintain_order="left")
    return owners.with_columns(("{" + pl.col(name).fill_null("") + "}").alias(name))


def _as_json(column: str) -> pl.Expr:
    encoded = pl.struct(pl.col(column).alias("v")).struct.json_encode()
    return encoded.str.strip_prefix('{"v":').str.strip_suffix("}")


def _checked(content: pl.DataFrame, context: ReadContext) -> pl.DataFrame:
    """A key that arrives with different content is never merged."""
    clash = first_clash(content, "item", "field")
    if clash:  # tools rewrite spaces and line breaks, and compose accents in their own way
        bare = pl.col("value").str.normalize("NFC").str.replace_all(r"\s+", " ")
        content = content.filter(pl.struct("item", "field", bare).is_first_distinct())
        clash = first_clash(content, "item", "field")
    if clash is None and content["file"].n_unique() > 1:
        hidden = [field for field in content["field"].unique() if context.hidden_name(field)]
        clash = _unrelated(content.filter(~pl.col("field").is_in(hidden)))
    if clash is None:
        return content
    first, second = clash
    message = _contradiction("item", "item", first, second) + " "
    names = context.report.columns
    if first["file"] != second["file"]:
        advice = "If the files hold different items, --prefix keeps their keys apart."
        raise Ambiguous(message + advice, "prefix", (), names)
    advice = "Give each item its own key, or name a column that tells them apart with --item."
    raise Ambiguous(message + advice, "item", names, names)


def _contradiction(what: str, key: str, first: dict, second: dict) -> str:
    return (
        f"{place(second['file'], second['line'])}: {what} {quoted(second[key])} has the "
        f"{quoted(second['field'])} {quoted(second['value'])} here, but {quoted(first['value'])} "
        f"in {place(first['file'], first['line'])}."
    )


def _unrelated(content: pl.DataFrame) -> tuple[dict, dict] | None:
    """An item that two files describe in different fields, with no value in common."""
    first_file = pl.col("file") == pl.col("file").first().over("item")
    known = content.filter(first_file)
    later = content.filter(~first_file)
    related = later.join(known, on=["item", "value"], how="semi")
    strangers = later.join(related, on=["item", "file"], how="anti", maintain_order="left")
    if strangers.is_empty():
        return None
    second = strangers.row(0, named=True)
    return known.filter(item=second["item"]).row(0, named=True), second
