"""The settled records of one or more files, joined into one reading."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import xor

import polars as pl

from aggregator import limits
from aggregator.formats.fields import described_annotators, described_items
from aggregator.formats.problems import Ambiguous, place, quoted, refusal, stem
from aggregator.formats.reading import Reading
from aggregator.formats.records import Part, ReadContext, first_clash
from aggregator.formats.spelling import Answers, with_classes_spelled, with_questions_joined

_MANY_REPEATS = 20
_ROUNDED = r"^-?[1-9]([.,][0-9]{1,5})?E\+[1-9][0-9]$"


def combine(parts: Sequence[Part], context: ReadContext, classes: Sequence[str]) -> Reading:
    parts = _with_prefixes(parts, context)

    def joined(name: str) -> pl.DataFrame:
        filled = [part for part in parts if getattr(part[1], name).height] or parts[:1]
        frames = (getattr(found, name).with_columns(file=pl.lit(file)) for file, found in filled)
        return pl.concat(frames).select(pl.exclude("line"), "line")

    answers, several = with_questions_joined(parts, context, Answers(*map(joined, Answers._fields)))
    given, gold, withdrawn = with_classes_spelled(answers, several, context, classes)
    per = ["question"] if several else []
    reason = "repeated votes (an annotator's last one counts)"
    votes = _last_of(given, "worker", per, context, reason)
    if given.height - votes.height >= _MANY_REPEATS and not context.options.layout:
        _check_repeats(given, context)
    reason = "repeated cluster memberships"
    clusters = _last_of(joined("clusters"), "clustering", [], context, reason)
    items = described_items(joined("items"), joined("content"), votes["label"], parts, context)
    people = joined("annotators").with_columns(kind=pl.lit("person"))
    people = people if context.kind == "annotators" else votes
    annotators = described_annotators(people, joined("worker_fields"), parts, context)
    _check_keys(items, "item", "an item's key")
    _check_keys(annotators, "worker", "an annotator's name")
    _check_keys(clusters, "clustering", "a clustering's name")
    _check_keys(clusters, "cluster", "a cluster's name")
    return Reading(
        votes=votes,
        withdrawn=_not_counting(withdrawn, votes, per),
        items=items,
        annotators=annotators.drop("line"),
        gold=_agreed(gold, per, context),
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
            for name, frame in found.frames().items()
            if keys
        }
        result.append((file, found.with_frames(frames)))
    return result


def _last_of(
    frame: pl.DataFrame, voter: str, per: list[str], context: ReadContext, reason: str
) -> pl.DataFrame:
    key = ["item", voter, *per]
    # Distinct hashes prove distinct keys, at a fraction of the cost of comparing the texts.
    hashes = reduce(xor, (frame[name].hash(seed) for seed, name in enumerate(key, 1)))
    if hashes.n_unique() == frame.height:
        return frame
    kept = frame.filter(pl.struct(key).is_last_distinct())
    repeats = frame.filter(pl.struct(key).is_duplicated())
    for name in ("item", voter):
        rounded = repeats.filter(pl.col(name).str.contains(_ROUNDED)).head(1)
        for file, line, text in rounded.select("file", "line", name).iter_rows():
            cause = f"a spreadsheet has rounded ids to {quoted(text)}, so that they now repeat"
            raise refusal(file, line, f"{cause}. Use the original file.")
    context.report.merged[reason] += frame.height - kept.height
    return kept


def _check_repeats(votes: pl.DataFrame, context: ReadContext) -> None:
    """People change their mind now and then. Where most votes change, the file is misread."""
    asked = ["file", "question"]
    pairs = votes.group_by(*asked, "item", "worker").agg(differ=pl.col("label").n_unique() > 1)
    totals = pairs.group_by(asked).agg(pl.col("differ").sum(), pl.len()).sort(asked)
    for file, _, differing, count in totals.iter_rows():
        if differing >= max(_MANY_REPEATS, count / 2):
            layout = "wide" if "one column each" in context.report.roles.values() else "long"
            message = (
                f"{file}: in {differing:,} of {count:,} cases an annotator gives one item several "
                "labels, and projects take one. If another column tells the items apart, name it "
                f"with --item. To count each annotator's last label, use --layout {layout}."
            )
            raise Ambiguous(message, "layout", [layout], context.report.columns)


def _not_counting(withdrawn: pl.DataFrame, votes: pl.DataFrame, per: list[str]) -> pl.DataFrame:
    """A rejected vote withdraws nothing where the annotator has another that counts."""
    if withdrawn.height:
        key = ["item", "worker", *per]
        withdrawn = withdrawn.join(
            votes.select(key), on=key, how="anti", nulls_equal=True, maintain_order="left"
        )
    return withdrawn.select("item", "worker", "question", "label").unique(maintain_order=True)


def _agreed(gold: pl.DataFrame, per: list[str], context: ReadContext) -> pl.DataFrame:
    """One gold label an item and question. In a file of votes, contradicting ones are dropped."""
    gold = gold.unique(["item", *per, "label"], keep="first", maintain_order=True)
    clash = first_clash(gold, "item", *per)
    if clash and context.kind != "votes":
        first, second = clash
        cause = (
            f"item {quoted(second['item'])} has the gold label {quoted(second['label'])} here, "
            f"but {quoted(first['label'])} in {place(first['file'], first['line'])}"
        )
        raise refusal(second["file"], second["line"], cause)
    agreed = gold.filter(pl.struct("item", *per).is_unique()) if clash else gold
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
    if clash := first_clash(vectors, "item"):
        cause = f"item {quoted(clash[1]['item'])} has a second vector"
        raise refusal(clash[1]["file"], clash[1]["line"], cause)
    return vectors.drop("file", "line")


def _check_keys(frame: pl.DataFrame, column: str, what: str) -> None:
    long = frame.filter(pl.col(column).str.len_bytes() > limits.MAX_KEY_BYTES)
    if long.height:
        cause = f"{what} is longer than the limit of {limits.MAX_KEY_BYTES:,} bytes"
        raise refusal(long["file"][0], long["line"][0], cause)
