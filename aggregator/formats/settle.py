"""The rules that hold for every format, applied to one file's records."""

from dataclasses import replace

import polars as pl

from aggregator import limits
from aggregator.formats import records
from aggregator.formats.grid import LONG_CELL
from aggregator.formats.labels import class_key
from aggregator.formats.problems import refusal
from aggregator.formats.questions import choose_questions
from aggregator.formats.records import MODEL, ReadContext, Records, conform

_FLAGS = {"true", "false", "yes", "no", "y", "n", "0", "1"}


def settle(file: str, found: Records, context: ReadContext) -> Records:
    """Pick the questions, drop what is no vote, and refuse what cannot be stored."""
    votes = conform(found.votes, records.VOTES)
    gold = conform(found.gold, records.GOLD)
    content = conform(found.content, records.CONTENT)
    clusters = _marked_missing(conform(found.clusters, records.CLUSTERS), "cluster", context)
    clusters = clusters.drop_nulls("cluster")
    items = conform(found.items, records.ITEMS)
    annotators = conform(found.annotators, records.ANNOTATORS)
    worker_fields = conform(found.worker_fields, records.WORKER_FIELDS)
    _require(file, items, "item")
    _require(file, annotators, "worker")
    # A row with a key and nothing else, such as a total below the table, names no item.
    voted = votes.select("item", "line").filter(votes["worker"].is_not_null())
    if context.kind != "votes":
        unread = f"votes in a file read for its {context.kind}"
        context.report.dropped[unread] += votes["label"].count()
    content, gold = _gold_out_of(content, gold, context)
    content, worker_fields = (_as_hidden(frame, context) for frame in (content, worker_fields))
    votes, gold = choose_questions(file, votes, gold, context, declared=found.declared_questions)
    votes = votes if context.kind == "votes" else votes.clear()
    withdrawn = _withdrawn(votes, context)
    votes = _counting(file, votes, context)
    gold = _marked_missing(gold, "label", context).drop_nulls("label")
    gold = _without_flags(gold, votes, context)
    for frame in (votes, gold, clusters, found.vectors):
        _require(file, frame, "item", "worker", "clustering")
    _check_lengths(file, content, "value", limits.MAX_CELL_CHARACTERS, LONG_CELL)
    for frame in (votes, gold):
        cause = f"a label is longer than the limit of {limits.MAX_CLASS_CHARACTERS} characters"
        _check_lengths(file, frame, "label", limits.MAX_CLASS_CHARACTERS, cause)
    named = records.stacked([items, voted, content, gold, clusters, found.vectors], records.ITEMS)
    named = named.drop_nulls("item")
    if not named["line"].is_sorted():
        named = named.sort("line", maintain_order=True)
    items = named.filter(pl.col("item").is_first_distinct())
    found = replace(found, votes=votes, withdrawn=withdrawn, gold=gold, clusters=clusters)
    return replace(
        found, items=items, content=content, annotators=annotators, worker_fields=worker_fields
    )


def _gold_out_of(
    content: pl.DataFrame, gold: pl.DataFrame, context: ReadContext
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A field such as `topic_gold` is that question's gold, and never content."""
    fields = content["field"].drop_nulls().unique() if context.takes_several else ()
    keys = {field: key for field in fields if (key := context.gold_key_of(field))}
    if not keys:
        return content, gold
    is_gold = pl.col("field").is_in(list(keys))
    more = content.filter(is_gold).with_columns(
        question=pl.col("field").replace(keys), label="value"
    )
    return content.filter(~is_gold), records.stacked([gold, more], records.GOLD)


def _as_hidden(fields: pl.DataFrame, context: ReadContext) -> pl.DataFrame:
    """Hidden fields are spelled as in the options, so that no other spelling is ever shown."""
    if not context.options.hidden:
        return fields
    names = {
        f: name for f in fields["field"].drop_nulls().unique() if (name := context.hidden_name(f))
    }
    return fields.with_columns(pl.col("field").replace(names)) if names else fields


def _withdrawn(votes: pl.DataFrame, context: ReadContext) -> pl.DataFrame:
    kept = ["item", "worker", "question", "label", "line"]
    if not votes["skip"].count():
        return votes.clear()[kept]
    rejected = votes.filter(
        pl.col("skip").is_in(records.REJECTIONS), pl.col("fault").is_null()
    ).drop_nulls(["item", "worker", "label"])
    if context.options.classifier and votes["worker"].n_unique() == 1:
        rejected = rejected.with_columns(worker=pl.lit(context.options.classifier))
    rejected = rejected.filter(~_is_missing(rejected["label"], context))
    return rejected[kept]


def _counting(file: str, votes: pl.DataFrame, context: ReadContext) -> pl.DataFrame:
    dropped = context.report.dropped
    if votes["skip"].count():
        dropped.update(dict(votes["skip"].drop_nulls().value_counts(sort=True).iter_rows()))
        votes = votes.filter(pl.col("skip").is_null())
    if not context.options.model_votes and (models := votes["kind"].eq_missing(MODEL)).any():
        dropped["model votes (keep them with --model-votes)"] += int(models.sum())
        votes = votes.filter(~models)
    if votes["fault"].count():
        raise refusal(file, *votes.drop_nulls("fault").select("line", "fault").row(0))
    dropped["empty labels"] += votes["label"].null_count()
    votes = _marked_missing(votes.drop_nulls("label"), "label", context)
    if context.options.classifier and votes["worker"].n_unique() == 1:
        votes = votes.with_columns(worker=pl.lit(context.options.classifier))
    by_model = pl.col("kind").is_in([MODEL, "classifier"]) | bool(context.options.classifier)
    return votes.select(
        "item",
        "worker",
        "question",
        "label",
        kind=pl.when(by_model).then(pl.lit("classifier")).otherwise(pl.lit("person")),
        seconds=pl.when(pl.col("seconds").is_between(0, 1e9)).then("seconds"),
        line="line",
    )


def _marked_missing(frame: pl.DataFrame, column: str, context: ReadContext) -> pl.DataFrame:
    """Without the rows whose cell is one of the marks for no vote."""
    if not context.options.missing:
        return frame
    missing = _is_missing(frame[column], context)
    context.report.dropped["cells marked as missing"] += int(missing.sum())
    return frame.filter(~missing)


def _is_missing(cells: pl.Series, context: ReadContext) -> pl.Series:
    marks = {class_key(mark) for mark in context.options.missing}
    spelled = [cell for cell in cells.drop_nulls().unique() if class_key(cell) in marks]
    return cells.is_in(spelled).fill_null(False)


def _without_flags(gold: pl.DataFrame, votes: pl.DataFrame, context: ReadContext) -> pl.DataFrame:
    """A `gold` column of true and false marks test items, unless the votes say the same."""
    if gold.is_empty() or votes.is_empty():
        return gold
    for question in gold["question"].unique():
        asked = pl.col("question").eq_missing(question) if context.for_project else pl.lit(True)
        known, cast = (frame.filter(asked)["label"] for frame in (gold, votes))
        if len(cast) and _are_flags(known, cast):
            context.report.dropped["gold cells that are flags, not labels"] += len(known)
            gold = gold.filter(~asked)
    return gold


def _are_flags(gold: pl.Series, votes: pl.Series) -> bool:
    given, voted = (set(map(class_key, labels.unique().head(100))) for labels in (gold, votes))
    numbers = all(label.isdigit() for label in voted)
    return given <= _FLAGS and voted.isdisjoint(_FLAGS) and not (numbers and given <= {"0", "1"})


def _require(file: str, frame: pl.DataFrame, *names: str) -> None:
    for name in names:
        if name in frame.columns and frame[name].null_count():
            line = frame["line"].filter(frame[name].is_null())[0]
            what = "annotator" if name == "worker" else name
            raise refusal(file, line, f"the {what} is missing. Fill it in, or remove the row.")


def _check_lengths(file: str, frame: pl.DataFrame, column: str, most: int, cause: str) -> None:
    if (frame[column].str.len_bytes() > most).any():
        lines = frame["line"].filter(frame[column].str.len_chars() > most)
        if len(lines):
            raise refusal(file, lines[0], cause)
