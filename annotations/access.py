"""Who may do what. Every page and endpoint of a project gets the project from here."""

import re
from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet, Value
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from drf_spectacular.utils import OpenApiParameter
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from aggregator.errors import InputError
from annotations.models import Project, Question, Role
from annotations.votes.questionnaire import find_question, questions_of

Page = Callable[..., HttpResponseBase]
QUESTION = OpenApiParameter("question", str, description="Its key, where there are several.")
# Built by the ORM, this query would be a quarter of a vote's cost.
PROJECT_AND_ROLE = """
    SELECT p.*, m.role FROM annotations_project p
    LEFT JOIN annotations_member m ON m.project_id = p.id AND m.user_id = %s
    WHERE p.id = %s AND NOT p.deleted"""


class UserRequest(HttpRequest):
    """For type checking: a request that has passed the login."""

    user: User
    htmx: Any


def projects_of(user: User) -> QuerySet[Project]:
    """The user's projects, each with their `role` in it."""
    projects = Project.objects.filter(deleted=False)
    if user.is_superuser:
        return projects.annotate(role=Value(Role.ADMIN.value))
    return projects.filter(members__user=user).annotate(role=F("members__role"))


def project_for(user: User, project_id: int, role: Role) -> Project:
    """An outsider gets 404, and so does not learn that the project exists."""
    found = Project.objects.raw(PROJECT_AND_ROLE, [user.pk, project_id])
    project: Any = next(iter(found), None)
    if not (project and (project.role or user.is_superuser)):
        raise Http404("There is no such project.")
    if user.is_superuser:
        project.role = Role.ADMIN.value
    if not has_role(project, role):
        raise PermissionDenied(f"This needs the {role} role in the project.")
    return project


def has_role(project: Any, role: Role) -> bool:
    return Role.values.index(project.role) >= Role.values.index(role)


def require_site_admin(user: User) -> None:
    if not user.is_superuser:
        raise PermissionDenied("Only a site admin can do this.")


def project_page(role: Role) -> Callable[[Page], Page]:
    """Give a page `project` in place of `project_id`, if the user has this role or a higher one."""

    def decorate(page: Page) -> Page:
        @wraps(page)
        @login_required
        def checked(request: Any, project_id: int, **parts: Any) -> HttpResponseBase:
            return page(request, project_for(request.user, project_id, role), **parts)

        return checked

    return decorate


def page_question(request: HttpRequest, project: Project) -> Question:
    """The one that the address names, else the first."""
    key = request.GET.get("question")
    return find_question(project, key) if key else questions_of(project)[0]


def question_page(role: Role) -> Callable[[Page], Page]:
    """As `project_page`, but the page gets a question, whose `project` has the user's role."""

    def decorate(page: Page) -> Page:
        @project_page(role)
        @wraps(page)
        def asked(request: HttpRequest, project: Project, **parts: Any) -> HttpResponseBase:
            try:
                question = page_question(request, project)
            except InputError as error:  # renamed or deleted since the link was made
                if request.method == "POST":
                    raise
                messages.warning(request, str(error))
                return redirect(request.path)
            return page(request, question, **parts)

        return asked

    return decorate


class ProjectEndpoint(APIView):
    """Its handlers find `self.project` and `self.user`, and are not passed `project_id`."""

    role = Role.ADMIN
    project: Project
    user: User

    def dispatch(self, request: HttpRequest, *args: Any, **parts: Any) -> HttpResponseBase:
        self.project_id = parts.pop("project_id")
        return super().dispatch(request, *args, **parts)

    def initial(self, request: Request, *args: Any, **parts: Any) -> None:
        super().initial(request, *args, **parts)
        assert isinstance(request.user, User)
        self.user = request.user
        self.project = project_for(self.user, self.project_id, self.needed_role())

    def needed_role(self) -> Role:
        return self.role

    @cached_property
    def question(self) -> Question:
        return find_question(self.project, self.request.query_params.get("question"))

    def validated(self, serializer: type[Serializer], **options: Any) -> dict[str, Any]:
        return validated(serializer(data=self.request.data, **options))


def validated(given: Serializer) -> dict[str, Any]:
    """A key that would be ignored is refused."""
    given.is_valid(raise_exception=True)
    refuse_unknown_keys(given, given.initial_data)
    return given.validated_data


def refuse_unknown_keys(serializer: Serializer, data: Any) -> None:
    named = {re.split(r"[.\[]", key)[0] for key in data}  # a form has `params.seed`
    if unknown := named - {*serializer.fields, "csrfmiddlewaretoken"}:
        raise ValidationError({ascii(key)[1:-1]: ["There is no such field."] for key in unknown})
