"""Which of the project's questions and classes a file's questions and labels are."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from aggregator.formats import Ambiguous, Report, columns
from aggregator.formats.labels import class_key
from aggregator.formats.problems import listed
from annotations.database import ID
from annotations.models import Import, Question
from annotations.votes.questionnaire import class_names
from annotations.votes.reading import visible

# A row for each label of each of the file's questions, which has the name "" if it has none.
# An id is null where the project has yet to get that question or class.
MEANINGS = {
    **dict.fromkeys(["question", "label", "key", "class_name", "left_out"], pl.String),
    "question_id": ID,
    "label_id": ID,
}
KEY_CHARACTERS = 200


def meanings(source: Import, *labelled: pl.DataFrame) -> pl.DataFrame:
    """MEANINGS, numbered by the column `meaning`."""
    pairs = pl.concat(rows.select(pl.col("question").fill_null(""), "label") for rows in labelled)
    pairs = pairs.unique(maintain_order=True)
    questions = list(visible(Question, source.project))
    keys = question_keys(source, pairs["question"].unique(maintain_order=True), questions)
    ids = {question.key: question.pk for question in questions}
    classes = {
        (question.key, class_key(name)): (name, class_id)
        for question in questions
        for class_id, name in class_names(question).items()
    }
    relabel = {key: relabelling(source.options, key) for key in keys.values() if key}
    rows: list[tuple[Any, ...]] = []
    for question, label in pairs.rows():
        if not (key := keys[question]):
            rows.append((question, label, None, None, "answers to questions", None, None))
        elif not (name := relabel[key].get(class_key(label), label)):
            rows.append((question, label, key, None, "labels", None, None))
        else:
            name, class_id = classes.setdefault((key, class_key(name)), (name, None))  # type: ignore[arg-type]
            rows.append((question, label, key, name, None, ids.get(key), class_id))
    return pl.DataFrame(rows, MEANINGS, orient="row").with_row_index("meaning")


def question_keys(
    source: Import, names: Iterable[str], questions: list[Question]
) -> dict[str, str | None]:
    """For each of the file's questions, the key that it goes to, or None to leave it out."""
    names, options, earlier = list(names), source.options, earlier_keys(source, questions)
    known = {question.prompt: question.key for question in questions if question.prompt}
    chosen = {class_key(name): key for name, key in options.get("question_keys", {}).items()}

    def known_key(name: str) -> str | None:
        as_key = columns.named([question.key for question in questions], name)
        return as_key or known.get(columns.named(list(known), name) or "")

    def key_for(name: str) -> str | None:
        if class_key(name) in chosen:
            key = chosen[class_key(name)]
            return key and (known_key(key) or key)
        if (wanted := name or options.get("question")) and (key := known_key(wanted)):
            return key
        if (key := earlier.get(name)) and key not in map(known_key, names):
            return key
        # Once files have named a project's own question, another name is another question.
        rivals = earlier and questions[0].key != Question.FIRST_KEY and not options.get("question")
        if len(questions) <= 1 and ((len(names) == 1 and not rivals) or not name):
            return questions[0].key if questions else Question.FIRST_KEY
        if name:
            return name[:KEY_CHARACTERS].strip()
        keys = [question.key for question in questions]
        raise Ambiguous(
            f"The project asks {listed(keys)}, and the file does not say which of them it "
            "answers. Name one with `question`.",
            "question",
            keys,
        )

    return {name: key_for(name) for name in names}


def earlier_keys(source: Import, questions: list[Question]) -> dict[str, str]:
    """Where the project's imports have sent the questions that their files named."""
    keys = {question.pk: question.key for question in questions}
    imports = Import.objects.filter(project=source.project_id or 0, visible=True).order_by("pk")
    found = (q for each in imports.values_list("report__questions", flat=True) for q in each or [])
    return {each["name"]: keys[each["id"]] for each in found if each["name"] and each["id"] in keys}


def relabelling(options: Mapping[str, Any], key: str) -> dict[str, str | None]:
    """`relabel` maps labels for every question, and under a question's key for that one."""
    given = options.get("relabel", {})
    shared = {label: name for label, name in given.items() if not isinstance(name, dict)}
    own = given[key] if isinstance(given.get(key), dict) else {}
    return {class_key(label): name for label, name in (shared | own).items()}


def with_meanings(rows: pl.DataFrame, known: pl.DataFrame, report: Report | None) -> pl.DataFrame:
    """`meaning` takes the place of `question`, and `label` is spelled as its class."""
    key = ["question", "label"]
    rows = rows.with_columns(pl.col("question").fill_null(""))
    rows = rows.join(known[*key, "meaning"], on=key, maintain_order="left").drop(key)
    left_out = known["left_out"].gather(rows["meaning"])
    if left_out.count():
        for what, count in left_out.drop_nulls().value_counts().rows() if report else ():
            report.dropped[f"{what} that you chose to leave out"] += count  # type: ignore[union-attr]
        rows = rows.filter(left_out.is_null())
    rows = rows.with_columns(label=known["class_name"].gather(rows["meaning"]))
    if known["question"].n_unique() > known["key"].drop_nulls().n_unique():
        # Two of the file's questions may go to one of the project's, and then the last counts.
        who = [name for name in ("item", "worker") if name in rows]
        rows = rows.filter(pl.struct(*who, known["key"].gather(rows["meaning"])).is_last_distinct())
    return rows


def unknown_labels(known: pl.DataFrame, *labelled: pl.DataFrame) -> pl.DataFrame:
    """key, label and count, and the file and line of each one's first use."""
    new = known.filter(pl.col("label_id").is_null()).select("meaning", "key")
    rows = pl.concat(each.select("meaning", "label", "file", "line") for each in labelled)
    rows = rows.join(new, on="meaning", maintain_order="left")
    uses = rows.group_by("key", "label").agg(pl.first("file", "line"), count=pl.len())
    # Numbers in their own order, since a rating's classes keep the order in which they are added.
    return uses.sort(pl.col("label").cast(pl.Float64, strict=False), "label", nulls_last=True)
