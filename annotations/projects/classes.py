from collections.abc import Sequence

from aggregator import limits
from aggregator.errors import InputError
from aggregator.formats.labels import class_key
from annotations.database import writing
from annotations.models import Import, LabelClass, Project


def add_classes(
    *, project: Project, names: Sequence[str], source: Import | None = None
) -> list[LabelClass]:
    with writing():
        known = list(LabelClass.with_hidden.filter(project=project))
        start = max((known_class.position + 1 for known_class in known), default=0)
        added = [
            LabelClass(project=project, name=name.strip(), position=position, source=source)
            for position, name in enumerate(names, start)
        ]
        check_names([label_class.name for label_class in known + added])
        return LabelClass.objects.bulk_create(added)


def edit_class(*, label_class: LabelClass, name: str, description: str, position: int) -> None:
    """Votes and results refer to a class by its id, so they follow a new name."""
    with writing():
        others = LabelClass.with_hidden.filter(project=label_class.project_id).exclude(
            pk=label_class.pk
        )
        ordered = list(others)
        check_names([other.name for other in ordered] + [name.strip()])
        label_class.name, label_class.description = name.strip(), description
        label_class.save()
        ordered.insert(position, label_class)
        for place, each in enumerate(ordered):
            each.position = place
        LabelClass.with_hidden.bulk_update(ordered, ["position"])


def check_names(names: Sequence[str]) -> None:
    if len(names) > limits.MAX_CLASSES:
        raise InputError(f"A project can have at most {limits.MAX_CLASSES:,} classes.")
    seen: dict[str, str] = {}
    for name in names:
        if not 0 < len(name) <= limits.MAX_CLASS_CHARACTERS:
            raise InputError(f"A class name has 1 to {limits.MAX_CLASS_CHARACTERS} characters.")
        if (key := class_key(name)) in seen:
            raise InputError(f"“{seen[key]}” and “{name}” would be the same class.")
        seen[key] = name
