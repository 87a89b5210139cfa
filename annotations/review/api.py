from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.errors import InputError
from annotations.access import QUESTION
from annotations.dashboard.api import FINAL_LABEL, ResultsEndpoint
from annotations.dashboard.doubtful import review_queue
from annotations.dashboard.serializers import DecisionSerializer, FinalLabelSerializer
from annotations.listing import Pagination
from annotations.models import Item, Role
from annotations.votes import decisions
from annotations.votes.questionnaire import class_names, find_question
from annotations.votes.reading import visible


class WaitingItemSerializer(FinalLabelSerializer):
    reason = serializers.CharField(help_text="flagged, tie or margin")


class NewDecisionSerializer(DecisionSerializer):
    question = serializers.CharField(required=False, help_text="Its key, where there are several.")


class UndoneSerializer(serializers.Serializer):
    decision = DecisionSerializer(allow_null=True, help_text="The one that stands again.")


class ReviewEndpoint(ResultsEndpoint):
    role = Role.REVIEWER
    pagination_class = Pagination

    def item(self, item_id: int) -> Item:
        return get_object_or_404(visible(Item, self.project), id=item_id)


class Waiting(ReviewEndpoint):
    @extend_schema(parameters=[QUESTION], responses=WaitingItemSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Flagged items, then ties, then the lowest margins."""
        rows = review_queue(self.question)
        return self.pagination_class().reply(request, rows, *FINAL_LABEL, "reason")


@extend_schema(tags=["review"])
class Decisions(ReviewEndpoint):
    @extend_schema(parameters=[QUESTION], responses=DecisionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Those that stand, the latest first."""
        pages = self.pagination_class()
        shown = pages.paginate_queryset(decisions.standing(self.question), request)
        return pages.get_paginated_response(DecisionSerializer(shown, many=True).data)

    @extend_schema(request=NewDecisionSerializer, responses={201: DecisionSerializer})
    def post(self, request: Request) -> Response:
        """Set an item's final label, in place of any earlier decision."""
        given = self.validated(NewDecisionSerializer)
        key, label = given["item"]["key"], given["label"]["name"]
        question = (
            find_question(self.project, given["question"]) if "question" in given else self.question
        )
        if not (item := visible(Item, self.project).filter(key=key).first()):
            raise InputError(f"The project has no item with the key “{key}”.")
        label_id = question.of_kind.parse(label, class_names(question))
        decision = decisions.decide(question=question, item=item, label_id=label_id, by=self.user)
        return Response(DecisionSerializer(decision).data, status=201)


@extend_schema(tags=["review"], parameters=[QUESTION])
class OneDecision(ReviewEndpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, item_id: int) -> Response:
        """Leave this item without a decision, whoever made it."""
        if not decisions.take_back(question=self.question, item=self.item(item_id), by=self.user):
            raise Http404
        return Response(status=204)


@extend_schema(tags=["review"], parameters=[QUESTION])
class DecisionUndoing(ReviewEndpoint):
    @extend_schema(request=None, responses=UndoneSerializer)
    def post(self, request: Request, item_id: int) -> Response:
        """Undo your own latest step on this item, unless someone has overruled it."""
        stands = decisions.undo(question=self.question, item=self.item(item_id), by=self.user)
        return Response(UndoneSerializer({"decision": stands}).data)
