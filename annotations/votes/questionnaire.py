"""A project's questions and classes as plain values, read once for each version of them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256

from aggregator.errors import InputError
from aggregator.formats.labels import class_key
from aggregator.formats.problems import listed
from aggregator.questions import Classes, Kind
from annotations.models import LabelClass, Project, Question
from annotations.votes import rules
from annotations.votes.reading import classes_of, visible


@dataclass(frozen=True)
class Asked:
    id: int
    key: str
    kind: Kind
    optional: bool
    classes: Classes
    wording: list[str]  # the prompt, and the classes' descriptions


def read(project_id: int) -> dict[int, Asked]:
    """By id, in the order in which they are asked."""
    classes: dict[int, dict[int, str]] = defaultdict(dict)
    rows = LabelClass.objects.filter(rules.Where(rules.visible), question__project=project_id)
    described: dict[int, list[str]] = defaultdict(list)
    for question, class_id, name, text in rows.values_list("question", "id", "name", "description"):
        classes[question][class_id] = name
        described[question].append(text)
    return {
        q.pk: Asked(q.pk, q.key, q.of_kind, q.optional, classes[q.pk], [q.prompt, *described[q.pk]])
        for q in visible(Question, project_id)
    }


@lru_cache(maxsize=64)
def of_version(project_id: int, version: str) -> Mapping[int, Asked]:
    return read(project_id)


@lru_cache(maxsize=64)
def fingerprint(project_id: int, version: str) -> str:
    """Unlike the version, which every import renews, it changes only with what is asked."""
    asked = of_version(project_id, version).values()
    shown = [(q.id, q.key, q.optional, list(q.classes.items()), q.wording) for q in asked]
    return sha256(repr(shown).encode()).hexdigest()[:16]


def class_names(question: Question) -> dict[int, str]:
    return dict(classes_of(question).values_list("id", "name"))


def questions_of(project: Project) -> list[Question]:
    questions = list(visible(Question, project).select_related("current_run"))
    for question in questions:
        question.project = project
    return questions


def find_question(project: Project, key: str | None) -> Question:
    """The key may be left out where the project has one question."""
    questions = questions_of(project)
    found = [q for q in questions if not key or class_key(q.key) == class_key(key)]
    if len(found) != 1:
        keys = listed([q.key for q in questions])
        cause = f"There is no question {key!r}" if key else "Say which `question` you mean"
        raise InputError(f"{cause}. The project has {keys}.")
    return found[0]
