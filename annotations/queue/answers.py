"""The three ways in which a request gives answers, as each question's id to its class's."""

from collections.abc import Mapping

from aggregator.errors import InputError
from aggregator.formats.labels import class_key
from aggregator.formats.problems import listed
from annotations.votes.questionnaire import Asked

Questions = Mapping[int, Asked]
Answers = dict[int, int | None]


def from_label(questions: Questions, label: str) -> Answers:
    if len(questions) > 1:
        keys = listed([question.key for question in questions.values()])
        raise InputError(f"The project asks {keys}. Give `answers` in place of `label`.")
    return {
        question.id: question.kind.parse(label, question.classes) for question in questions.values()
    }


def from_names(
    questions: Questions, given: Mapping[str, object], own: Mapping[int, int]
) -> Answers:
    """Null or "" leaves an optional question out. One that is not named keeps its answer."""
    by_key = {class_key(question.key): question for question in questions.values()}
    answers: Answers = {}
    for key, answer in given.items():
        if not (question := by_key.get(class_key(key))):
            raise InputError(f"The project has no question {key!r:.220}.")
        try:
            blank = answer in (None, "")
            answers[question.id] = None if blank else question.kind.parse(answer, question.classes)
        except InputError as error:
            raise InputError(f"{question.key}: {error}") from error
    after = {**own, **answers}
    if lacking := [q.key for q in questions.values() if not (q.optional or after.get(q.id))]:
        raise InputError(f"An answer is needed for {listed(lacking)}.")
    return answers


def from_ids(questions: Questions, given: Mapping[int, int | None]) -> Answers:
    """As the page gives them, so that a renamed class is still the one that was shown.

    The page may be older than a question, so what it has is kept, and the rest is asked again.
    """
    answers: Answers = {}
    for question in questions.values():
        label_id = given.get(question.id)
        if label_id and label_id not in question.classes:
            raise InputError("The class that you chose has been deleted.")
        if label_id or (question.optional and question.id in given):
            answers[question.id] = label_id
    if not answers:
        raise InputError("None of these questions is asked any more.")
    return answers
