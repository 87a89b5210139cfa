from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.errors import InputError
from annotations.access import ProjectEndpoint
from annotations.queue.adaptive.spending import spending


class SpendingSerializer(serializers.Serializer):
    spent = serializers.IntegerField(help_text="Votes cast here, gold checks too.")
    saved = serializers.IntegerField(help_text="On retired items, against `max_votes` for each.")
    needed = serializers.IntegerField(help_text="About how many more until every item retires.")
    budget = serializers.IntegerField(allow_null=True)
    left = serializers.IntegerField(allow_null=True, help_text="Of the budget.")
    retired = serializers.IntegerField(help_text="Items that take no more votes.")
    open = serializers.IntegerField(help_text="Items that still take votes.")
    at_most_votes = serializers.IntegerField(help_text="Retired items that reached `max_votes`.")


class ProjectSpending(ProjectEndpoint):
    @extend_schema(tags=["projects"], responses=SpendingSerializer)
    def get(self, request: Request) -> Response:
        """The votes that an adaptive project has spent, has saved, and still needs."""
        if not self.project.adaptive:
            raise InputError("The project has a fixed number of votes for each item.")
        return Response(SpendingSerializer(spending(self.project)).data)
