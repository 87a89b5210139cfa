from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from aggregator.errors import InputError
from annotations.access import UserRequest, project_page
from annotations.dashboard.items import explain
from annotations.dashboard.listing import paged
from annotations.models import Item, Project, Role
from annotations.review import actions
from annotations.review.choices import choices
from annotations.review.queue import review_queue

LOOKAHEAD = 20  # an undone import may have taken some of the run's items with it
MOST_ANSWERS = 200
MOST_PROBABILITIES = 6


class PlaceForm(forms.Form):
    """Where a reviewer is in the queue. It is absent on an item's own page."""

    skip = forms.IntegerField(min_value=0, max_value=10**9, required=False)
    item = forms.IntegerField(min_value=1, required=False)  # shown out of turn


class DecisionForm(PlaceForm):
    label = forms.CharField(required=False)
    seen = forms.CharField(required=False)


def cleaned(form: forms.Form) -> dict[str, Any]:
    form.is_valid()
    return form.cleaned_data


def visible_item(project: Project, item_id: int) -> Item:
    return get_object_or_404(Item.objects.visible(), project=project, id=item_id)


def item_context(request: UserRequest, project: Project, item: Item) -> dict[str, Any]:
    about = explain(project, item)
    heaviest = max((abs(vote["weight"] or 0) for vote in about["answers"]), default=0) or 1
    shown = about["answers"][: None if "all" in request.GET else MOST_ANSWERS]
    return {
        "project": project,
        "about": about,
        "answers": [vote | {"bar": abs(vote["weight"] or 0) / heaviest} for vote in shown],
        "probabilities": list(about["probabilities"].items())[:MOST_PROBABILITIES],
        **choices(project, about),
    }


@project_page(Role.REVIEWER)
def item(request: UserRequest, project: Project, item_id: int) -> HttpResponse:
    return render(
        request, "review/item.html", item_context(request, project, visible_item(project, item_id))
    )


@project_page(Role.REVIEWER)
def review(request: UserRequest, project: Project) -> HttpResponse:
    place, waiting = cleaned(PlaceForm(request.GET)), review_queue(project)
    skip, decisions = min(place.get("skip") or 0, len(waiting)), actions.decisions_of(project)
    context = {
        "project": project,
        "skip": skip,
        "out_of_turn": bool(place.get("item")),
        "reasons": {each: (waiting.rows["reason"] == each).sum() for each in ("flagged", "tie")},
        "decided": decisions.count(),
        "last": decisions.filter(reviewer=request.user).first(),
    }
    ids = [row["item_id"] for row in waiting[skip : skip + LOOKAHEAD]]
    upcoming = Item.objects.visible().in_bulk(ids)
    in_turn = (upcoming[each] for each in ids if each in upcoming)
    if shown := visible_item(project, place["item"]) if place.get("item") else next(in_turn, None):
        context |= item_context(request, project, shown)
    return render(request, "review/review.html", context)


@project_page(Role.REVIEWER)
@require_POST
def decision(request: UserRequest, project: Project, item_id: int) -> HttpResponse:
    given, about = cleaned(DecisionForm(request.POST)), visible_item(project, item_id)
    again = True
    if "take_back" in request.POST:
        if actions.take_back(project=project, item=about):
            messages.success(request, f"The decision on {about.key} is taken back.")
    else:
        try:
            label, seen = given.get("label", ""), given.get("seen", "")
            actions.decide(project=project, item=about, label=label, by=request.user, only_if=seen)
            again = False
        except InputError as error:
            messages.error(request, str(error))
    if given.get("skip") is None:
        return redirect("item", project.pk, about.pk)
    place = f"?skip={given['skip']}" + (f"&item={about.pk}" if again else "")
    return redirect(reverse("review", args=[project.pk]) + place)


@project_page(Role.REVIEWER)
def decisions(request: UserRequest, project: Project) -> HttpResponse:
    page = paged(request, actions.decisions_of(project))
    return render(request, "review/decisions.html", {"project": project, "page": page})
