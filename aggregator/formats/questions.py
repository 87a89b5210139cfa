"""Which of a file's questions are read: one for the library, and all for a project."""

from collections.abc import Iterable

import polars as pl

from aggregator.formats import columns, records
from aggregator.formats.labels import spellings
from aggregator.formats.problems import Ambiguous, listed, quoted, refusal
from aggregator.formats.records import MODEL, ReadContext
from aggregator.formats.table import looks_like_labels

MOST_QUESTIONS = 200  # a column with more names than this is part of the item's key
_COUNTS = {2: "two", 3: "three", 4: "four"}
_QUESTION = pl.col("question")


def choose_questions(
    file: str, votes: pl.DataFrame, gold: pl.DataFrame, context: ReadContext, *, declared: bool
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The votes and gold labels of the questions that are read."""
    if context.kind == "items":
        if context.takes_several:
            return votes, _gold_alone(file, gold, context)
        return votes, gold.clear() if gold["question"].n_unique() > 1 else gold
    if not votes["question"].count():
        _check_unnamed(file, votes, context)
        if context.for_project:
            gold = _gold_alone(file, gold, context, unnamed_votes=not votes.is_empty())
        return votes, gold
    if context.for_project and context.kind == "gold" and not gold["question"].count():
        return votes, gold

    asked = votes["question"].drop_nulls().value_counts()
    spelled = {k: v for k, v in spellings(dict(asked.iter_rows())).items() if k != v}
    if spelled:
        votes, gold = (f.with_columns(_QUESTION.replace(spelled)) for f in (votes, gold))
    answered = votes.filter(
        _QUESTION.is_not_null(), pl.col("label").is_not_null() | pl.col("fault").is_not_null()
    )
    every = distinct_questions(answered)
    if not every:
        return votes, _gold_alone(file, gold, context) if context.for_project else gold
    read = _pick(file, answered, every, context, declared)
    context.report.roles["question"] = ", ".join(read)
    if len(read) < len(every):
        _count_left_out(answered.filter(~_QUESTION.is_in(read)), context)
    golden = list(read)
    if context.takes_several:
        keys = set(filter(None, map(context.key_of, read)))
        for name in distinct_questions(gold):
            unvoted = name not in every and not context.options.question
            golden += [name] if unvoted or context.key_of(name) in keys else []
    gold = _only(gold, golden, read, "gold labels", context)
    return _only(votes, read, read, "answers", context), gold


def distinct_questions(frame: pl.DataFrame) -> list[str]:
    names = frame["question"]
    return names.drop_nulls().unique(maintain_order=True).to_list() if names.count() else []


def _check_unnamed(file: str, votes: pl.DataFrame, context: ReadContext) -> None:
    wanted, label = context.options.question, context.report.roles.get("label", "")
    if not wanted or votes.is_empty() or context.several_files:
        return
    if wanted.lower() != label.lower() and not context.key_of(wanted):
        cause = f"there is no question {quoted(wanted)}; the file has just one, with no name"
        raise refusal(file, None, cause)


def _pick(
    file: str, answered: pl.DataFrame, every: list[str], context: ReadContext, declared: bool
) -> list[str]:
    counting = _competing(answered, context)
    # Spans, free text and comments do not compete with a classification.
    classifying = counting.filter(
        pl.col("fault").is_null() | (pl.col("fault") == records.SEVERAL_LABELS)
    )
    questions = distinct_questions(classifying)
    sure = {n for n in questions if declared or (context.takes_several and context.key_of(n))}
    questions = [n for n in questions if n in sure or not columns.is_remark(n)] or questions
    offer_questions(questions, context)
    if context.options.question:
        if found := _wanted(every, context):
            return [found]
        raise _no_such_question(file, every, questions, context)
    if len(questions) < 2:
        return (questions or every)[:1]
    if context.for_project and not _too_many(questions, context):
        answers = counting.select("question", "label", "fault", "skip")
        each = {n: answers.filter(question=n) for n in questions}
        labelled = [
            name
            for name, rows in each.items()
            if name in sure or context.key_of(name) or not _is_free_text(rows["label"])
        ]
        readable = [n for n in labelled if not _faults(each[n])]
        if labelled:
            return readable or labelled[:1]  # whose fault then refuses the file
    raise _pick_one(file, questions, context)


def _competing(answered: pl.DataFrame, context: ReadContext) -> pl.DataFrame:
    """The answers that make a question. To a project a rejected one matters too: it withdraws."""
    wanted = pl.col("kind").ne_missing(MODEL) | context.options.model_votes
    counts = pl.col("skip").is_null()
    if context.takes_several or (context.for_project and not answered["skip"].has_nulls()):
        counts |= pl.col("skip").is_in(records.REJECTIONS)
    return answered.filter(wanted, counts)


def _faults(answers: pl.DataFrame) -> int:
    return answers["fault"].filter(answers["skip"].is_null()).count()


def _is_free_text(labels: pl.Series) -> bool:
    """Long answers are labels too, if a few of them come again and again."""
    distinct = labels.drop_nulls().n_unique()
    return not looks_like_labels(labels) and distinct > min(20, labels.count() / 2)


def _count_left_out(answers: pl.DataFrame, context: ReadContext) -> None:
    context.report.dropped["answers to other questions"] += answers.height
    if context.takes_several and not context.options.question:
        context.report.notes.append(
            f"Not read as questions: {listed(distinct_questions(answers))}."
        )


def _only(
    rows: pl.DataFrame, kept: list[str], read: list[str], what: str, context: ReadContext
) -> pl.DataFrame:
    """The rows of the `kept` questions. A row that names none belongs to the only one `read`."""
    if rows["question"].has_nulls():
        if len(read) == 1:
            rows = rows.with_columns(_QUESTION.fill_null(read[0]))
        else:
            unnamed = rows.filter(_QUESTION.is_null())["label"].count()
            context.report.dropped[f"{what} that name none of the several questions"] += unnamed
    return rows.filter(_QUESTION.is_in(kept))


def _gold_alone(
    file: str, gold: pl.DataFrame, context: ReadContext, *, unnamed_votes: bool = False
) -> pl.DataFrame:
    """Gold labels in a file with no votes that name its questions."""
    gold = gold.drop_nulls("label")
    names = distinct_questions(gold)
    if not names:
        return gold
    offer_questions(names, context)
    if not context.options.question:
        if _too_many(names, context):
            raise _pick_one(file, names, context)
        return gold if unnamed_votes else _only(gold, names, [], "gold labels", context)
    wanted = _wanted(names, context)
    kept = gold.filter(_QUESTION.is_null() | _QUESTION.eq_missing(wanted))
    if kept.is_empty() and context.kind == "gold":
        raise _no_such_question(file, names, names, context)
    context.report.dropped["gold labels of other questions"] += gold.height - kept.height
    return kept


def offer_questions(questions: Iterable[str], context: ReadContext) -> None:
    context.report.questions = list(dict.fromkeys([*context.report.questions, *questions]))


def _wanted(names: list[str], context: ReadContext) -> str | None:
    return columns.named(names, context.options.question or "")


def _too_many(names: list[str], context: ReadContext) -> bool:
    return len(names) > max(MOST_QUESTIONS, len(context.questions or ()))


def _no_such_question(
    file: str, every: list[str], questions: list[str], context: ReadContext
) -> Ambiguous:
    wanted = quoted(context.options.question or "")
    cause = f"there is no question {wanted}; the file has {listed(every)}"
    return _ask(file, cause, questions or every, context)


def _pick_one(file: str, questions: list[str], context: ReadContext) -> Ambiguous:
    count = _COUNTS.get(len(questions), len(questions))
    return _ask(file, f"there are {count} questions, {listed(questions)}", questions, context)


def _ask(file: str, cause: str, choices: list[str], context: ReadContext) -> Ambiguous:
    message = f"{file}: {cause}. Pick one with --question."
    return Ambiguous(message, "question", choices, context.report.columns)
