"""The settled records of one or more files, joined into one reading."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from aggregator import limits
from aggregator.formats.giveaways import without_giveaways
from aggregator.formats.labels import spellings
from aggregator.formats.problems import Ambiguous, place, quoted, refusal, stem
from aggregator.formats.reading import Reading
from aggregator.formats.records import ReadContext, Records

Part = tuple[str, Records]  # a file's name, and its records
_MANY_REPEATS = 20
_ROUNDED = r"^-?[1-9]([.,][0-9]{1,5})?E\+[1-9][0-9]$"


def combine(parts: Sequence[Part], context: ReadContext, classes: Sequence[str]) -> Reading:
    parts = _with_prefixes(parts, context)

    def joined(name: str) -> pl.DataFrame:
        frames = (getattr(found, name).with_columns(file=pl.lit(file)) for file, found in parts)
        return pl.concat(frames).select(pl.exclude("line"), "line")

    votes, gold = _spelled(joined("votes"), joined("gold"), context, classes)
    given = votes
    votes = _last_of(given, "worker", context, "repeated votes (an annotator's last one counts)")
    if given.height - votes.height >= _MANY_REPEATS and not context.options.layout:
        _check_repeats(given, context)
    clusters = _last_of(joined("clusters"), "clustering", context, "repeated cluster memberships")
    items = _items(joined("items"), joined("content"), votes["label"], parts, context)
    annotators = _annotators(votes, parts, context)
    _check_keys(items, "item", "an item's key")
    _check_keys(annotators, "worker", "an annotator's name")
    _check_keys(clusters, "clustering", "a clustering's name")
    _check_keys(clusters, "cluster", "a cluster's name")
    return Reading(
        votes=votes,
        items=items,
        annotators=annotators.drop("line"),
        gold=_agreed(gold, context),
        clusters=clusters.drop("file", "line"),
        vectors=_vectors(parts),
        report=context.report,
    )


def _with_prefixes(parts: Sequence[Part], context: ReadContext) -> list[Part]:
    """Row numbers belong to their file, and with the prefix option so do all keys."""
    owners = [found.owner or file for file, found in parts]
    stems = Counter(map(stem, set(owners)))
    several = len(set(owners)) > 1
    result = []
    for owner, (file, found) in zip(owners, parts, strict=True):
        prefix = (stem(owner) if stems[stem(owner)] == 1 else owner) + ":"
        keys = []
        if context.options.prefix or (several and found.numbered_items):
            keys.append("item")
        if context.options.prefix or (several and found.numbered_workers):
            keys += ["clustering"] if context.options.classifier else ["worker", "clustering"]
        frames = {
            name: frame.with_columns(
                (prefix + pl.col(key)).alias(key) for key in keys if key in frame.columns
            )
            for name, frame in vars(found).items()
            if isinstance(frame, pl.DataFrame)
        }
        result.append((file, replace(found, **frames)))  # type: ignore[arg-type]
    return result


def _spelled(
    votes: pl.DataFrame, gold: pl.DataFrame, context: ReadContext, classes: Sequence[str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    tally = pl.concat([votes["label"], gold["label"]]).value_counts()
    # Spelling each label is slow, so a column of free text is refused before that.
    counts = dict(tally.head(20 * limits.MAX_CLASSES).iter_rows())
    spelling = spellings(counts, classes)
    if tally.height > len(counts) or len(set(spelling.values())) > limits.MAX_CLASSES:
        file = (votes if votes.height else gold)["file"][0]
        cause = (
            f"there are {tally.height:,} different labels; the limit is {limits.MAX_CLASSES:,} "
            "classes. Check that the right column is read as the label (--label, --question)."
        )
        raise Ambiguous(f"{file}: {cause}", "label", context.report.columns, context.report.columns)
    changes = {label: name for label, name in spelling.items() if label != name}
    if not changes:
        return votes, gold
    context.report.merged["labels in another spelling of their class"] += sum(
        counts[label] for label in changes
    )
    respelled = pl.col("label").replace(changes)
    return votes.with_columns(respelled), gold.with_columns(respelled)


def _last_of(frame: pl.DataFrame, voter: str, context: ReadContext, reason: str) -> pl.DataFrame:
    # Distinct hashes prove distinct pairs, at a fraction of the cost of comparing the texts.
    if (frame["item"].hash(1) ^ frame[voter].hash(2)).n_unique() == frame.height:
        return frame
    kept = frame.filter(pl.struct("item", voter).is_last_distinct())
    repeats = frame.filter(pl.struct("item", voter).is_duplicated())
    for key in ("item", voter):
        rounded = repeats.filter(pl.col(key).str.contains(_ROUNDED)).head(1)
        for file, line, text in rounded.select("file", "line", key).iter_rows():
            cause = f"a spreadsheet has rounded ids to {quoted(text)}, so that they now repeat"
            raise refusal(file, line, f"{cause}. Use the original file.")
    context.report.merged[reason] += frame.height - kept.height
    return kept


def _check_repeats(votes: pl.DataFrame, context: ReadContext) -> None:
    """People change their mind now and then. Where most votes change, the file is misread."""
    pairs = votes.group_by("file", "item", "worker").agg(differ=pl.col("label").n_unique() > 1)
    files = pairs.group_by("file").agg(pl.col("differ").sum(), pl.len()).sort("file")
    for file, differing, count in files.iter_rows():
        if differing >= max(_MANY_REPEATS, count / 2):
            layout = "wide" if "one column each" in context.report.roles.values() else "long"
            message = (
                f"{file}: in {differing:,} of {count:,} cases an annotator gives one item several "
                "labels, and projects take one. If another column tells the items apart, name it "
                f"with --item. To count each annotator's last label, use --layout {layout}."
            )
            raise Ambiguous(message, "layout", [layout], context.report.columns)


def _items(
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
    clash = _first_clash(content, "item", "field")
    if clash:  # tools rewrite spaces and line breaks, and compose accents in their own way
        bare = pl.col("value").str.normalize("NFC").str.replace_all(r"\s+", " ")
        content = content.filter(pl.struct("item", "field", bare).is_first_distinct())
        clash = _first_clash(content, "item", "field")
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


def _first_clash(frame: pl.DataFrame, *key: str) -> tuple[dict, dict] | None:
    """The first two rows that share a key."""
    repeats = frame.filter(~pl.struct(key).is_first_distinct())
    if repeats.is_empty():
        return None
    second = repeats.row(0, named=True)
    return frame.filter(**{name: second[name] for name in key}).row(0, named=True), second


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


def _annotators(votes: pl.DataFrame, parts: Sequence[Part], context: ReadContext) -> pl.DataFrame:
    annotators = votes.filter(pl.col("worker").is_first_distinct())
    if len(parts) > 1:
        shared = votes.select("worker", "file").unique()["worker"].value_counts()["count"] > 1
        context.report.merged["annotators who have the same name in several files"] += int(
            shared.sum()
        )
    numbered = [file for file, found in parts if found.numbered_workers]
    return annotators.select(
        "worker", "kind", pl.col("file").is_in(numbered).alias("numbered"), "file", "line"
    )


def _agreed(gold: pl.DataFrame, context: ReadContext) -> pl.DataFrame:
    """One gold label an item. In a file of votes, labels that contradict each other are dropped."""
    gold = gold.drop("question").unique(["item", "label"], keep="first", maintain_order=True)
    clash = _first_clash(gold, "item")
    if clash and context.kind != "votes":
        first, second = clash
        cause = (
            f"item {quoted(second['item'])} has the gold label {quoted(second['label'])} here, "
            f"but {quoted(first['label'])} in {place(first['file'], first['line'])}"
        )
        raise refusal(second["file"], second["line"], cause)
    agreed = gold.filter(pl.col("item").is_unique()) if clash else gold
    context.report.dropped["gold labels that contradict each other"] += gold.height - agreed.height
    return agreed


def _vectors(parts: Sequence[Part]) -> pl.DataFrame:
    frames = [
        found.vectors.with_columns(file=pl.lit(file))
        for file, found in parts
        if found.vectors.width
    ]
    if not frames:
        return pl.DataFrame(schema={"item": pl.String})
    if len({frame.width for frame in frames}) > 1:
        raise refusal(parts[-1][0], None, "the files' vectors differ in length")
    vectors = pl.concat(frames)
    if clash := _first_clash(vectors, "item"):
        cause = f"item {quoted(clash[1]['item'])} has a second vector"
        raise refusal(clash[1]["file"], clash[1]["line"], cause)
    return vectors.drop("file", "line")


def _check_keys(frame: pl.DataFrame, column: str, what: str) -> None:
    long = frame.filter(pl.col(column).str.len_bytes() > limits.MAX_KEY_BYTES)
    if long.height:
        cause = f"{what} is longer than the limit of {limits.MAX_KEY_BYTES:,} bytes"
        raise refusal(long["file"][0], long["line"][0], cause)
