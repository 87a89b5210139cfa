"""The classes that a reviewer is offered, each with its key."""

from typing import Any

from annotations.models import Project
from annotations.queue.pages import DIGITS, keys_for


def choices(project: Project, about: dict[str, Any]) -> dict[str, Any]:
    """Up to ten classes keep their keys from item to item. Of more, the likeliest get them."""
    names = list(project.classes.values_list("name", flat=True))
    offered = names
    if len(names) > len(DIGITS):
        voted = {vote["label"] for vote in about["answers"]}
        likely = [name for name in about["probabilities"] if name in voted]
        ranked = dict.fromkeys(
            [about["label"], *likely, *(name for name in names if name in voted)]
        )
        offered = [name for name in ranked if name][: len(DIGITS)]
    return {
        "choices": list(zip(offered, keys_for(offered), strict=True)),
        "all_classes": names if len(offered) < len(names) else [],
    }
