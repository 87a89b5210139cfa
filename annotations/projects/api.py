from typing import Any, cast

from django.contrib.auth.models import User
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.access import ProjectEndpoint, has_role, projects_of, require_site_admin
from annotations.models import Project, Role
from annotations.projects import actions, deleting

OPEN_TO_MEMBERS = {"id", "name", "question", "instructions", "classes", "role"}


class ClassNames(serializers.ListField):
    child = serializers.CharField()

    def to_representation(self, classes: Any) -> list[Any]:
        return [label_class.name for label_class in classes.all()]


class SettingsSerializer(serializers.ModelSerializer):
    class Meta:
        model = Project
        fields = actions.SETTINGS


class ProjectSerializer(serializers.ModelSerializer):
    """Members who are not admins get the id, name, question, instructions, classes and role."""

    classes = ClassNames(min_length=1)
    role = serializers.ChoiceField(Role.choices, read_only=True)

    class Meta:
        model = Project
        fields = ["id", "role", "classes", *actions.SETTINGS, "method", "current_run"]
        read_only_fields = ["method", "current_run"]

    def to_representation(self, project: Project) -> dict[str, Any]:
        fields = super().to_representation(project)
        if has_role(project, Role.ADMIN):
            return fields
        return {name: value for name, value in fields.items() if name in OPEN_TO_MEMBERS}


class Projects(APIView):
    @extend_schema(responses=ProjectSerializer(many=True), tags=["projects"])
    def get(self, request: Request) -> Response:
        """The projects that you can see."""
        projects = projects_of(cast(User, request.user)).prefetch_related("classes").order_by("id")
        return Response(ProjectSerializer(projects, many=True).data)

    @extend_schema(request=ProjectSerializer, responses={201: ProjectSerializer}, tags=["projects"])
    def post(self, request: Request) -> Response:
        """Create a project. Site admins only."""
        user = cast(User, request.user)
        require_site_admin(user)
        given = ProjectSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        project = actions.create_project(by=user, **given.validated_data)
        return Response(ProjectSerializer(projects_of(user).get(pk=project.pk)).data, status=201)


@extend_schema(tags=["projects"])
class OneProject(ProjectEndpoint):
    @extend_schema(responses=ProjectSerializer, operation_id="project")
    def get(self, request: Request) -> Response:
        return Response(ProjectSerializer(self.project).data)

    @extend_schema(request=SettingsSerializer, responses=ProjectSerializer, operation_id="settings")
    def patch(self, request: Request) -> Response:
        """Change settings. They take effect at once."""
        given = self.validated(SettingsSerializer, partial=True)
        return Response(
            ProjectSerializer(actions.update_project(project=self.project, **given)).data
        )

    @extend_schema(responses={204: None}, operation_id="delete_project")
    def delete(self, request: Request) -> Response:
        """Delete the project with all its items, votes and runs."""
        deleting.delete_project(project=self.project)
        return Response(status=204)

    def needed_role(self) -> Role:
        return Role.ANNOTATOR if self.request.method == "GET" else Role.ADMIN
