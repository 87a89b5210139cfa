from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.errors import InputError
from annotations.access import ProjectEndpoint
from annotations.dashboard.api import FINAL_LABEL
from annotations.dashboard.listing import Pagination
from annotations.dashboard.serializers import FinalLabelSerializer
from annotations.models import Decision, Item, Role
from annotations.review import actions
from annotations.review.queue import review_queue
from annotations.review.serializers import DecisionSerializer


class WaitingItemSerializer(FinalLabelSerializer):
    reason = serializers.CharField(help_text="flagged, tie or margin")


class ReviewEndpoint(ProjectEndpoint):
    role = Role.REVIEWER
    pagination_class = Pagination


class Waiting(ReviewEndpoint):
    @extend_schema(responses=WaitingItemSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Flagged items, then ties, then the lowest margins."""
        rows = review_queue(self.project)
        return self.pagination_class().reply(request, rows, *FINAL_LABEL, "reason")


class Decisions(ReviewEndpoint):
    @extend_schema(tags=["review"], responses=DecisionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The latest first."""
        pages = self.pagination_class()
        shown = pages.paginate_queryset(actions.decisions_of(self.project), request)
        return pages.get_paginated_response(DecisionSerializer(shown, many=True).data)

    @extend_schema(tags=["review"], request=DecisionSerializer, responses={201: DecisionSerializer})
    def post(self, request: Request) -> Response:
        """Set an item's final label, in place of any earlier decision."""
        given = self.validated(DecisionSerializer)
        key, label = given["item"]["key"], given["label"]["name"]
        if not (item := Item.objects.visible().filter(project=self.project, key=key).first()):
            raise InputError(f"The project has no item with the key “{key}”.")
        decision = actions.decide(project=self.project, item=item, label=label, by=self.user)
        return Response(DecisionSerializer(decision).data, status=201)


class OneDecision(ReviewEndpoint):
    @extend_schema(tags=["review"], responses={204: None})
    def delete(self, request: Request, item_id: int) -> Response:
        """Take the decision on this item back."""
        decision = get_object_or_404(Decision, project=self.project, item__id=item_id)
        actions.take_back(project=self.project, item=decision.item)
        return Response(status=204)
