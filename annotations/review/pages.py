from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from aggregator.errors import InputError
from annotations.access import UserRequest, question_page
from annotations.dashboard.doubtful import review_queue
from annotations.dashboard.explanation import explain
from annotations.listing import paged
from annotations.models import Item, Question, Role
from annotations.review.choices import choices
from annotations.templatetags.results import link
from annotations.votes import decisions
from annotations.votes.questionnaire import class_names
from annotations.votes.reading import visible

LOOKAHEAD = 20  # an undo that is under way may have taken some of the run's items
MOST_ANSWERS = 200
MOST_PROBABILITIES = 6


def an_id(lowest: int = 1) -> forms.IntegerField:
    return forms.IntegerField(min_value=lowest, max_value=2**62, required=False)


class PlaceForm(forms.Form):
    """Where a reviewer is in the queue. It is absent on an item's own page."""

    skip = forms.IntegerField(min_value=0, max_value=10**9, required=False)
    item = an_id()  # shown out of order


class DecisionForm(PlaceForm):
    class_id = an_id()  # which stays the class that was shown, whatever is renamed meanwhile
    label = forms.CharField(required=False)  # typed, where the page knew no such class
    seen = an_id(0)
    undo = an_id()


def cleaned(form: forms.Form) -> dict[str, Any]:
    form.is_valid()
    return form.cleaned_data


def visible_item(question: Question, item_id: int) -> Item:
    return get_object_or_404(visible(Item, question.project_id), id=item_id)


def show(request: UserRequest, question: Question, name: str, **context: Any) -> HttpResponse:
    context |= {"project": question.project, "question": question, "reviewing": True}
    return render(request, f"review/{name}.html", context)


def item_context(request: UserRequest, question: Question, item: Item) -> dict[str, Any]:
    about = explain(question, item)
    heaviest = max((abs(vote["weight"] or 0) for vote in about["answers"]), default=0) or 1
    shown = about["answers"][: None if "all" in request.GET else MOST_ANSWERS]
    is_known = about["status"] in ("gold", "reviewed")
    return {
        "about": about,
        # One key must not make final a label that today's votes may no longer bear out.
        "keeps": about["label"] if is_known or not about["votes_changed"] else None,
        "answers": [vote | {"bar": abs(vote["weight"] or 0) / heaviest} for vote in shown],
        "probabilities": list(about["probabilities"].items())[:MOST_PROBABILITIES],
        **choices(question, about),
    }


@question_page(Role.REVIEWER)
def item(request: UserRequest, question: Question, item_id: int) -> HttpResponse:
    context = item_context(request, question, visible_item(question, item_id))
    return show(request, question, "item", **context)


@question_page(Role.REVIEWER)
def review(request: UserRequest, question: Question) -> HttpResponse:
    place, waiting = cleaned(PlaceForm(request.GET)), review_queue(question)
    skip = min(place.get("skip") or 0, len(waiting))
    context = {
        "skip": skip,
        "out_of_order": bool(place.get("item")),
        "reasons": {each: (waiting.rows["reason"] == each).sum() for each in ("flagged", "tie")},
        "decided": decisions.standing(question).count(),
        "last": decisions.last_by(question, request.user),
    }
    ids = [row["item_id"] for row in waiting[skip : skip + LOOKAHEAD]]
    upcoming = visible(Item, question.project_id).in_bulk(ids)
    in_order = (upcoming[each] for each in ids if each in upcoming)
    if (
        shown := visible_item(question, place["item"])
        if place.get("item")
        else next(in_order, None)
    ):
        context |= item_context(request, question, shown)
    return show(request, question, "review", **context)


@question_page(Role.REVIEWER)
@require_POST
def decision(request: UserRequest, question: Question, item_id: int) -> HttpResponse:
    given, about = cleaned(DecisionForm(request.POST)), visible_item(question, item_id)
    moves_on = False
    try:
        moves_on = carry_out(request, question, about, given)
    except InputError as error:
        messages.error(request, str(error))
    if given.get("skip") is None:
        return redirect(link(question, "item", about.pk))
    return redirect(
        link(question, "review", skip=given["skip"], item=None if moves_on else about.pk)
    )


def carry_out(request: UserRequest, question: Question, item: Item, given: dict[str, Any]) -> bool:
    """Returns whether the item is settled."""
    who: dict[str, Any] = {"question": question, "item": item, "by": request.user}
    seen = given.get("seen") or 0
    if given.get("undo"):
        stands = decisions.undo(**who, only=given["undo"])
        now = (
            f"“{stands.label.name}” stands again"
            if stands and stands.label
            else "it has no decision"
        )
        messages.success(request, f"That is undone. For {item.key}, {now}.")
    elif "take_back" in request.POST:
        if decisions.take_back(**who, seen=seen):
            messages.success(request, f"The decision on {item.key} is taken back.")
    else:
        typed = given.get("label", "")
        label_id = given.get("class_id") or question.of_kind.parse(typed, class_names(question))
        decisions.decide(**who, label_id=label_id, seen=seen)
        return True
    return False


@question_page(Role.REVIEWER)
def decision_list(request: UserRequest, question: Question) -> HttpResponse:
    return show(request, question, "decisions", page=paged(request, decisions.standing(question)))
