"""Add, change and delete questions and classes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db.models import Max, QuerySet

from aggregator import limits
from aggregator.errors import InputError
from aggregator.formats.labels import class_key
from annotations.database import LIST_CHUNK, id_chunks
from annotations.models import Import, LabelClass, Project, Question
from annotations.models.projects import new_version
from annotations.models.votes import Gold, Vote
from annotations.votes import questionnaire, slots
from annotations.votes.lock import locked
from annotations.votes.questionnaire import Asked
from annotations.votes.revisions import Change, revise

MOST_QUESTIONS = 50
NEEDS_A_REQUIRED_ONE = "A project needs at least one question that is not optional."


@contextmanager
def editing(project_id: int, *, recount: bool = True) -> Iterator[None]:
    """Around any change of what is asked. It works out what that makes out of date."""
    with locked(project_id):
        before = questionnaire.read(project_id)
        yield
        after = questionnaire.read(project_id)
        if not _required(after):
            raise InputError(NEEDS_A_REQUIRED_ONE)
        Project.objects.filter(pk=project_id).update(questions_version=new_version())
        kept = before.keys() & after.keys()
        revise([each for each in kept if _basis(before[each]) != _basis(after[each])], Change.NEWS)
        if recount and before and _required(before) != _required(after):
            slots.recount_soon(project_id)


def _required(questions: dict[int, Asked]) -> set[int]:
    return {question.id for question in questions.values() if not question.optional}


def _basis(question: Asked) -> object:
    """What a run depends on. The order of the classes matters only to some kinds."""
    classes = list(question.classes.items())
    return question.kind, classes if question.kind.ordered else sorted(classes)


def add_question(
    *, project: Project, classes: Sequence[str], source: Import | None = None, **fields: Any
) -> Question:
    """With a `source`, it is hidden until that import is shown."""
    if not (classes or source):
        raise InputError("A question needs at least one class.")
    with editing(project.pk):
        others = Question.objects.filter(project=project)
        if others.count() >= MOST_QUESTIONS:
            raise InputError(f"A project can have at most {MOST_QUESTIONS} questions.")
        question = Question(
            project=project, source=source, **{"position": _next_place(others)} | fields
        )
        _check(question)
        question.save()
        _add_classes(question, classes, source)
    return question


def edit_question(*, question: Question, place: int | None = None, **fields: Any) -> None:
    with editing(question.project_id):
        for name, given in fields.items():
            setattr(question, name, given)
        _check(question)
        question.save(update_fields=list(fields))
        if place is not None:
            _move(Question.objects.filter(project=question.project_id), question, place)


def _check(question: Question) -> None:
    question.key = question.key.strip()
    question.clean_fields(exclude=["source"])
    others = Question.objects.filter(project=question.project_id).exclude(pk=question.pk)
    if class_key(question.key) in {"item", *(class_key(other.key) for other in others)}:
        raise InputError(f"The key “{question.key}” is taken. Give the question another.")


def add_classes(
    *, question: Question, names: Sequence[str], source: Import | None = None
) -> list[LabelClass]:
    with editing(question.project_id):
        return _add_classes(question, names, source)


def _add_classes(
    question: Question, names: Sequence[str], source: Import | None
) -> list[LabelClass]:
    known = LabelClass.objects.filter(question=question)
    added = [
        LabelClass(question=question, name=name.strip(), position=position, source=source)
        for position, name in enumerate(names, _next_place(known))
    ]
    check_names([label_class.name for label_class in [*known, *added]])
    return LabelClass.objects.bulk_create(added)


def edit_class(*, label_class: LabelClass, place: int | None = None, **fields: str) -> None:
    """Votes and results refer to a class by its id, so they follow a new name."""
    siblings = LabelClass.objects.filter(question=label_class.question_id)
    with editing(label_class.question.project_id):
        if "name" in fields:
            others = siblings.exclude(pk=label_class.pk).values_list("name", flat=True)
            check_names([*others, fields["name"]])
        siblings.filter(pk=label_class.pk).update(**fields)
        if place is not None:
            _move(siblings, label_class, place)


def set_classes(*, question: Question, names: Sequence[str]) -> None:
    """Add, respell and reorder. A missing class is refused, since its votes would go with it."""
    check_names(names)
    places = {class_key(name): (place, name) for place, name in enumerate(names)}
    with editing(question.project_id):
        known = {
            class_key(each.name): each for each in LabelClass.objects.filter(question=question)
        }
        for key, label_class in known.items():
            if key not in places:
                raise InputError(
                    f"`classes` lacks “{label_class.name}”. Rename or delete it under Settings."
                )
        for key, (place, name) in places.items():
            label_class = known.get(key) or LabelClass(question=question)
            label_class.position, label_class.name = place, name
            label_class.save()


def check_names(names: Sequence[str]) -> None:
    if len(names) > limits.MAX_CLASSES:
        raise InputError(f"A question can have at most {limits.MAX_CLASSES:,} classes.")
    seen: dict[str, str] = {}
    for name in names:
        if not 0 < len(name) <= limits.MAX_CLASS_CHARACTERS:
            raise InputError(f"A class name has 1 to {limits.MAX_CLASS_CHARACTERS} characters.")
        if seen.get(key := class_key(name)) == name:
            raise InputError(f"“{name}” would be a class twice.")
        if key in seen:
            raise InputError(f"“{seen[key]}” and “{name}” would be the same class.")
        seen[key] = name


def _next_place(rows: QuerySet) -> int:
    return rows.aggregate(last=Max("position", default=-1))["last"] + 1


def _move(siblings: QuerySet, moved: Any, place: int) -> None:
    """Places count from 1."""
    ordered = list(siblings.exclude(pk=moved.pk))
    ordered.insert(place - 1, moved)
    for position, each in enumerate(ordered):
        each.position = position
    siblings.bulk_update(ordered, ["position"])


def remove_class(label_class: LabelClass) -> None:
    """On a worker. Its rows lose their label and stay, so that what they replaced stays gone."""
    project_id = label_class.question.project_id
    tables = [t.objects.filter(project=project_id, label=label_class) for t in (Vote, Gold)]
    for chunk in (chunk for rows in tables for chunk in id_chunks(rows, LIST_CHUNK)):
        with locked(project_id):
            chunk.update(label=None)
            revise([label_class.question_id], Change.NEWS)
    with editing(project_id):
        for rows in tables:  # whatever was cast meanwhile
            rows.update(label=None)
        label_class.delete()
        revise([label_class.question_id], Change.CORRECTION)


def remove_question(question: Question) -> None:
    """On a worker. Its votes, gold labels, decisions and runs go with it."""
    project_id = question.project_id
    tables = [t.objects.filter(project=project_id, question=question) for t in (Vote, Gold)]
    for chunk in (chunk for rows in tables for chunk in id_chunks(rows, LIST_CHUNK)):
        with locked(project_id):
            chunk.delete()
            revise([question.pk], Change.NEWS)
    with editing(project_id, recount=False):
        for rows in tables:
            rows.delete()
        question.delete()
