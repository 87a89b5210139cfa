from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.access import ProjectEndpoint
from annotations.models import Invite, Member, Role
from annotations.people import actions


class MemberSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    username = serializers.CharField(source="user.username", max_length=150)
    role = serializers.ChoiceField(Role.choices, required=False, help_text="At first, annotator.")
    password = serializers.CharField(
        write_only=True, required=False, trim_whitespace=False, help_text="Creates the account."
    )


class InviteSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    url = serializers.URLField(read_only=True)
    role = serializers.ChoiceField(Role.choices, default=Role.ANNOTATOR)
    days = serializers.IntegerField(
        min_value=1, max_value=3650, default=7, allow_null=True, help_text="Until it expires."
    )


class Members(ProjectEndpoint):
    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request) -> Response:
        members = Member.objects.filter(project=self.project).select_related("user").order_by("id")
        return Response(MemberSerializer(members, many=True).data)

    @extend_schema(request=MemberSerializer, responses={201: MemberSerializer})
    def post(self, request: Request) -> Response:
        """Add a member, or change their role."""
        given = self.validated(MemberSerializer)
        name = given.pop("user")["username"]
        if "password" not in given and (member := actions.find_member(self.project, name)):
            actions.change_role(member=member, role=given.get("role", member.role))
        else:
            given.setdefault("role", Role.ANNOTATOR)
            member = actions.add_member(project=self.project, username=name, **given)
        return Response(MemberSerializer(member).data, status=201)


class OneMember(ProjectEndpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, member_id: int) -> Response:
        """Remove a member. Their votes stay."""
        actions.remove_member(member=get_object_or_404(Member, project=self.project, id=member_id))
        return Response(status=204)


class Invites(ProjectEndpoint):
    @extend_schema(request=InviteSerializer, responses={201: InviteSerializer})
    def post(self, request: Request) -> Response:
        """Make a link with which people join. It is shown this once."""
        given = self.validated(InviteSerializer)
        invite, secret = actions.create_invite(project=self.project, by=self.user, **given)
        url = request.build_absolute_uri(reverse("join", args=[secret]))
        return Response({"id": invite.pk, "url": url, **given}, 201)


class OneInvite(ProjectEndpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, invite_id: int) -> Response:
        """Revoke the link."""
        actions.revoke_invite(invite=get_object_or_404(Invite, project=self.project, id=invite_id))
        return Response(status=204)
