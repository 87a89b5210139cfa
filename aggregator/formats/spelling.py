"""One name for each question, and one spelling for each of its classes, across all files."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from aggregator import limits
from aggregator.formats.labels import class_key, spellings
from aggregator.formats.problems import Ambiguous, quoted
from aggregator.formats.questions import distinct_questions
from aggregator.formats.records import Part, ReadContext


class Answers(NamedTuple):
    votes: pl.DataFrame
    gold: pl.DataFrame
    withdrawn: pl.DataFrame

    def with_column(self, column: pl.Expr) -> "Answers":
        return Answers(*(frame.with_columns(column) for frame in self))


def with_questions_joined(
    parts: Sequence[Part], context: ReadContext, answers: Answers
) -> tuple[Answers, list[str | None]]:
    """Each question under one name, and the questions if there are several."""
    in_files = [_questions(Answers(f.votes, f.gold, f.withdrawn)) for _, f in parts]
    first: dict[str, str] = {}
    names = {
        name: first.setdefault(class_key(context.key_of(name) or name), name)
        for questions in in_files
        for name in questions
        if name is not None
    }
    questions: list[str | None] = list(first.values())
    questions += [None] if any(None in each for each in in_files) else []
    # Files that are read for one question are about that one, whatever each of them calls it.
    one = not context.for_project or context.options.question or len(questions) < 2
    if one or (not context.takes_several and max(map(len, in_files)) < 2):
        name = questions[0] if len(first) == 1 else None
        return answers.with_column(pl.lit(name, pl.String).alias("question")), []
    if renamed := {name: joined for name, joined in names.items() if name != joined}:
        answers = answers.with_column(pl.col("question").replace(renamed))
    return answers, questions


def _questions(answers: Answers) -> list[str | None]:
    names: list[str | None] = [name for frame in answers for name in distinct_questions(frame)]
    names += [None] if any(frame["question"].has_nulls() for frame in answers) else []
    return list(dict.fromkeys(names))


def with_classes_spelled(
    answers: Answers, questions: list[str | None], context: ReadContext, classes: Sequence[str]
) -> Answers:
    """Each of several `questions` has its own classes. `classes` are those of a single one."""
    if not questions:
        changes = _changes(answers, "", context, classes)
        return answers.with_column(pl.col("label").replace(changes)) if changes else answers
    for question in questions:
        asked = pl.col("question").eq_missing(question)
        own = Answers(
            *(frame.select("question", "label", "file").filter(asked) for frame in answers)
        )
        if changes := _changes(own, f" for {quoted(question)}" if question else "", context, ()):
            respelled = pl.when(asked).then(pl.col("label").replace(changes)).otherwise("label")
            answers = answers.with_column(respelled)
    return answers


def _changes(
    answers: Answers, where: str, context: ReadContext, classes: Sequence[str]
) -> dict[str, str]:
    """The class of each label that is spelled another way."""
    votes, gold, withdrawn = answers
    tally = pl.concat([votes["label"], gold["label"]]).value_counts()
    # Spelling each label is slow, so a column of free text is refused before that.
    counts = dict(tally.head(20 * limits.MAX_CLASSES).iter_rows())
    spelling = spellings(counts, classes)
    if tally.height > len(counts) or len(set(spelling.values())) > limits.MAX_CLASSES:
        file = (votes if votes.height else gold)["file"][0]
        cause = (
            f"there are {tally.height:,} different labels{where}; the limit is "
            f"{limits.MAX_CLASSES:,} classes. Check that the right column is read as the label "
            "(--label, --question)."
        )
        raise Ambiguous(f"{file}: {cause}", "label", context.report.columns, context.report.columns)
    if merged := sum(counts[label] for label, name in spelling.items() if label != name):
        context.report.merged["labels in another spelling of their class"] += merged
    # Rejected votes follow the spelling, and have no say in it.
    rejected = dict(withdrawn["label"].value_counts().iter_rows())
    spelling |= spellings(rejected, [*classes, *spelling.values()])
    return {label: name for label, name in spelling.items() if label != name}
