"""The fields of items and annotators, checked and gathered into one JSON object each."""

from collections.abc import Sequence

import polars as pl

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
    if content.is_empty():
        items = items.with_columns(content=pl.lit("{}"))
    else:
        members = content.select("item", content=_as_json("field") + ":" + _as_json("value"))
        objects = members.group_by("item").agg(pl.col("content").str.join(","))
        items = items.join(objects, on="item", how="left", maintain_order="left")
        items = items.with_columns(content="{" + pl.col("content").fill_null("") + "}")
    numbered = [file for file, found in parts if found.numbered_items]
    return items.select(
        "item", "content", pl.col("file").is_in(numbered).alias("numbered"), "file", "line"
    )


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
        clash = _unrelated(content)
    if clash is None:
        return content
    first, second = clash
    message = (
        f"{place(second['file'], second['line'])}: item {quoted(second['item'])} has the "
        f"{quoted(second['field'])} {quoted(second['value'])} here, but {quoted(first['value'])} "
        f"in {place(first['file'], first['line'])}. "
    )
    names = context.report.columns
    if first["file"] != second["file"]:
        advice = "If the files hold different items, --prefix keeps their keys apart."
        raise Ambiguous(message + advice, "prefix", (), names)
    advice = "Give each item its own key, or name a column that tells them apart with --item."
    raise Ambiguous(message + advice, "item", names, names)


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
