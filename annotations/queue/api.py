from functools import cache
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from annotations.access import ProjectEndpoint
from annotations.listing import api_query
from annotations.models import Flag, Role
from annotations.queue import actions, history
from annotations.queue.serializers import (
    ActedSerializer,
    HistoryQuerySerializer,
    ItemKeySerializer,
    NextSerializer,
    OnItemSerializer,
    OwnFlagSerializer,
    OwnProgressSerializer,
    OwnVotesSerializer,
    RaiseFlagSerializer,
    SentSerializer,
    UndoSerializer,
    UnflagSerializer,
    VotedSerializer,
    VoteSerializer,
)

TAGS = ["labelling"]


@cache
def parser(serializer: type[Serializer]) -> Serializer:
    """One for all requests: setting up its fields would be a tenth of a vote's cost."""
    return serializer()


class QueueEndpoint(ProjectEndpoint):
    """Unlike the others it ignores a spare key, over which no answer should be lost."""

    role = Role.ANNOTATOR

    def act(self, action: Any, serializer: Any = None) -> dict[str, Any]:
        given = parser(serializer).run_validation(self.request.data) if serializer else {}
        return actions.act(self.project, self.user, action, **given)


class Next(QueueEndpoint):
    @extend_schema(tags=TAGS, request=SentSerializer, responses=NextSerializer)
    def post(self, request: Request) -> Response:
        """Your item, the same until you answer it. Asking again renews your hold on it."""
        return Response(self.act(actions.ask, SentSerializer if request.data else None)["next"])


class Leave(QueueEndpoint):
    @extend_schema(tags=TAGS, request=SentSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Stop for now. Others can have your items in half a minute."""
        actions.leave(
            self.project, self.user, **parser(SentSerializer).run_validation(request.data)
        )
        return Response(status=204)


class Votes(QueueEndpoint):
    @extend_schema(tags=TAGS, request=VoteSerializer, responses=VotedSerializer)
    def post(self, request: Request) -> Response:
        """Vote, or change your answer. Repeating a vote is harmless."""
        return Response(self.act(actions.vote, VoteSerializer))


class Skips(QueueEndpoint):
    @extend_schema(tags=TAGS, request=OnItemSerializer, responses=ActedSerializer)
    def post(self, request: Request) -> Response:
        """Leave the item to others."""
        return Response(self.act(actions.skip, OnItemSerializer))


class Revisit(QueueEndpoint):
    @extend_schema(tags=TAGS, request=None, responses=ActedSerializer)
    def post(self, request: Request) -> Response:
        """Be offered the items that you skipped again, if they still need votes."""
        return Response(self.act(actions.revisit_skips))


class Undo(QueueEndpoint):
    @extend_schema(tags=TAGS, request=UndoSerializer, responses=ActedSerializer)
    def post(self, request: Request) -> Response:
        """Take back your vote or skip. The item is your current one again."""
        return Response(self.act(actions.undo, UndoSerializer))


class Flags(QueueEndpoint):
    @extend_schema(
        tags=TAGS, parameters=[ItemKeySerializer], responses=OwnFlagSerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        """Your own flags on an item."""
        key = api_query(request, ItemKeySerializer)["item"]
        own = Flag.objects.filter(project=self.project, annotator__user=self.user, item__key=key)
        return Response(OwnFlagSerializer(own.order_by("id"), many=True).data)

    @extend_schema(tags=TAGS, request=RaiseFlagSerializer, responses=ActedSerializer)
    def post(self, request: Request) -> Response:
        """Ask a reviewer to look at the item. You can still vote on it, or skip it."""
        return Response(self.act(actions.flag, RaiseFlagSerializer))


class Unflag(QueueEndpoint):
    @extend_schema(tags=TAGS, request=UnflagSerializer, responses=ActedSerializer)
    def post(self, request: Request) -> Response:
        """Take back your latest flag on the item."""
        return Response(self.act(actions.unflag, UnflagSerializer))


class History(QueueEndpoint):
    @extend_schema(tags=TAGS, parameters=[HistoryQuerySerializer], responses=OwnVotesSerializer)
    def get(self, request: Request) -> Response:
        """Your own votes, the newest first."""
        query = api_query(request, HistoryQuerySerializer)
        return Response(history.own_votes(self.project, self.user, **query))


class OwnProgress(QueueEndpoint):
    @extend_schema(tags=TAGS, responses=OwnProgressSerializer)
    def get(self, request: Request) -> Response:
        """How many items you have labelled and skipped, and about how many there are for you."""
        return Response(history.own_progress(self.project, self.user))
