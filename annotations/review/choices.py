"""The classes that a reviewer is offered, each with its key."""

from typing import Any

from annotations.models import Question
from annotations.queue.pages import DIGITS, keys_for
from annotations.votes.questionnaire import class_names


def choices(question: Question, about: dict[str, Any]) -> dict[str, Any]:
    """Up to ten classes keep their keys from item to item. Of more, the likeliest get them."""
    ids = {name: class_id for class_id, name in class_names(question).items()}
    offered = list(ids)
    if len(ids) > len(DIGITS):
        voted = {vote["label"] for vote in about["answers"]}
        likely = [name for name in about["probabilities"] if name in voted]
        ranked = dict.fromkeys([about["label"], *likely, *(name for name in ids if name in voted)])
        offered = [name for name in ranked if name][: len(DIGITS)]
    keyed = zip(offered, keys_for(offered), strict=True)
    return {
        "choices": [(ids[name], name, key) for name, key in keyed],
        # Letters go to the box for another class, so beside it they are commands only with Alt.
        "alt": "Alt+" if len(offered) < len(ids) else "",
        "all_classes": [(ids[name], name) for name in ids] if len(offered) < len(ids) else [],
    }
