"""The rules that hold for every format, applied to one file's records."""

from dataclasses import replace

import polars as pl

from aggregator import limits
from aggregator.formats import columns, records
from aggregator.formats.grid import LONG_CELL
from aggregator.formats.labels import class_key, spellings
from aggregator.formats.problems import Ambiguous, listed, quoted, refusal
from aggregator.formats.records import MODEL, ReadContext, Records, conform

_FLAGS = {"true", "false", "yes", "no", "y", "n", "0", "1"}
_COUNTS = {2: "two", 3: "three", 4: "four"}


def settle(file: str, found: Records, context: ReadContext) -> Records:
    """Pick the question, drop what is no vote, and refuse what cannot be stored."""
    votes = conform(found.votes, records.VOTES)
    gold = conform(found.gold, records.GOLD)
    content = conform(found.content, records.CONTENT)
    clusters = _marked_missing(conform(found.clusters, records.CLUSTERS), "cluster", context)
    clusters = clusters.drop_nulls("cluster")
    items = conform(found.items, records.ITEMS)
    _require(file, items, "item")
    # A row with a key and nothing else, such as a total below the table, names no item.
    voted = votes.select("item", "line").filter(votes["worker"].is_not_null())
    if context.kind != "votes":
        context.report.dropped[f"votes in a file read for its {context.kind}"] += votes[
            "label"
        ].count()
    if context.kind != "items":
        votes, gold = _one_question(file, votes, gold, context)
    elif gold["question"].n_unique() > 1:
        gold = gold.clear()
    votes = _counting(file, votes if context.kind == "votes" else votes.clear(), context)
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
    return replace(found, votes=votes, items=items, content=content, gold=gold, clusters=clusters)


def _one_question(
    file: str, votes: pl.DataFrame, gold: pl.DataFrame, context: ReadContext
) -> tuple[pl.DataFrame, pl.DataFrame]:
    if votes["question"].null_count() == votes.height:
        wanted, label = context.options.question, context.report.roles.get("label", "")
        if (
            wanted
            and votes.height
            and not context.several_files
            and wanted.lower() != label.lower()
        ):
            cause = f"there is no question {quoted(wanted)}; the file has just one, with no name"
            raise refusal(file, None, cause)
        return votes, gold
    asked = votes["question"].drop_nulls().value_counts()
    spelled = {k: v for k, v in spellings(dict(asked.iter_rows())).items() if k != v}
    if spelled:
        votes, gold = (f.with_columns(pl.col("question").replace(spelled)) for f in (votes, gold))
    answered = votes.filter(
        pl.col("question").is_not_null(),
        pl.col("label").is_not_null() | pl.col("fault").is_not_null(),
    )
    question = _pick(file, answered, context)
    if question is None:
        return votes, gold
    others = answered.filter(pl.col("question") != question).height
    context.report.dropped["answers to other questions"] += others
    context.report.roles["question"] = question
    relevant = pl.col("question").is_null() | (pl.col("question") == question)
    return votes.filter(relevant), gold.filter(relevant)


def _pick(file: str, answered: pl.DataFrame, context: ReadContext) -> str | None:
    every = answered["question"].unique(maintain_order=True).to_list()
    counting = answered.filter(
        pl.col("skip").is_null(), pl.col("kind").ne_missing(MODEL) | context.options.model_votes
    )
    # Spans, free text and comments do not compete with a classification.
    classifying = counting.filter(
        pl.col("fault").is_null() | (pl.col("fault") == records.SEVERAL_LABELS)
    )
    questions = classifying["question"].unique(maintain_order=True).to_list()
    questions = [name for name in questions if not columns.is_remark(name)] or questions
    context.report.questions += [name for name in questions if name not in context.report.questions]
    wanted = context.options.question
    if wanted and every:
        alike = [name for name in every if columns.plain(name) == columns.plain(wanted)]
        if wanted in every or len(alike) == 1:
            return wanted if wanted in every else alike[0]
        cause = f"there is no question {quoted(wanted)}; the file has {listed(every)}"
    elif len(questions) > 1:
        count = _COUNTS.get(len(questions), len(questions))
        cause = f"there are {count} questions, {listed(questions)}"
    else:
        return next(iter(questions or every), None)
    message = f"{file}: {cause}. Pick one with --question."
    raise Ambiguous(message, "question", questions or every, context.report.columns)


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
        "label",
        kind=pl.when(by_model).then(pl.lit("classifier")).otherwise(pl.lit("person")),
        seconds=pl.when(pl.col("seconds").is_between(0, 1e9)).then("seconds"),
        line="line",
    )


def _marked_missing(frame: pl.DataFrame, column: str, context: ReadContext) -> pl.DataFrame:
    """Without the rows whose cell is one of the marks for no vote."""
    if not context.options.missing:
        return frame
    marks = {class_key(mark) for mark in context.options.missing}
    spelled = [cell for cell in frame[column].drop_nulls().unique() if class_key(cell) in marks]
    missing = frame[column].is_in(spelled).fill_null(False)
    context.report.dropped["cells marked as missing"] += int(missing.sum())
    return frame.filter(~missing)


def _without_flags(gold: pl.DataFrame, votes: pl.DataFrame, context: ReadContext) -> pl.DataFrame:
    """A `gold` column of true and false marks test items, unless the votes say the same."""
    if gold.is_empty() or votes.is_empty():
        return gold
    given, voted = (set(map(class_key, f["label"].unique().head(100))) for f in (gold, votes))
    numbers = all(label.isdigit() for label in voted)
    if given <= _FLAGS and voted.isdisjoint(_FLAGS) and not (numbers and given <= {"0", "1"}):
        context.report.dropped["gold cells that are flags, not labels"] += gold.height
        return gold.clear()
    return gold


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
