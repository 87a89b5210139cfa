from typing import Any, cast

from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from aggregator.questions import DEFAULT_KIND
from aggregator.questions.scale import Scale
from annotations.access import (
    ProjectEndpoint,
    project_for,
    projects_of,
    require_site_admin,
    validated,
)
from annotations.models import Question, Role
from annotations.projects import actions, deleting
from annotations.projects.serializers import ProjectSerializer, QuestionSerializer
from annotations.votes.lock import locked
from annotations.votes.questionnaire import questions_of
from annotations.votes.reading import visible


def take_first_question(given: dict[str, Any]) -> dict[str, Any]:
    """Remove the keys that describe a project's only question, and give them as a question's."""
    spec: dict[str, Any] = {
        name: given.pop(name) for name in ("classes", "method", "params") if name in given
    }
    if "question" in given:
        spec["prompt"] = given.pop("question")
    if "ordered" in given:
        spec["kind"] = Scale.name if given.pop("ordered") else DEFAULT_KIND
    return spec


def changes(request: Request, serializer: type[Serializer], row: Any) -> dict[str, Any]:
    """What a PATCH asks for that is not so already, so that a reply can be sent back whole."""
    given = validated(parsed := serializer(data=request.data, partial=True))
    now, sent = serializer(row).data, parsed.initial_data
    fixed = ["id"] if "id" in sent else [n for n, field in parsed.fields.items() if field.read_only]
    for name in fixed:  # in a whole reply, the others may have changed by themselves
        if name in sent and str(sent[name]) != str(now[name]):
            raise ValidationError({name: ["This cannot be changed."]})
    new = {name: each for name, each in given.items() if each != now[name]}
    return new | {"params": given["params"]} if "method" in new and "params" in given else new


class Projects(APIView):
    @extend_schema(responses=ProjectSerializer(many=True), tags=["projects"])
    def get(self, request: Request) -> Response:
        """The projects that you can see."""
        projects = projects_of(cast(User, request.user)).order_by("id")
        return Response(ProjectSerializer(projects, many=True).data)

    @extend_schema(request=ProjectSerializer, responses={201: ProjectSerializer}, tags=["projects"])
    def post(self, request: Request) -> Response:
        """Create a project, with `classes` for one question or `questions`. Site admins only."""
        user = cast(User, request.user)
        require_site_admin(user)
        given = validated(ProjectSerializer(data=request.data))
        first = take_first_question(given)
        if ("classes" in first) == ("questions" in given) or ("questions" in given and first):
            raise ValidationError({"classes": ["Give either `classes`, or `questions` alone."]})
        given.setdefault("questions", [{"key": Question.FIRST_KEY, **first}])
        project = actions.create_project(by=user, **given)
        return Response(ProjectSerializer(projects_of(user).get(pk=project.pk)).data, status=201)


class ReadByMembers(ProjectEndpoint):
    def needed_role(self) -> Role:
        return Role.ANNOTATOR if self.request.method == "GET" else Role.ADMIN


@extend_schema(tags=["projects"])
class OneProject(ReadByMembers):
    @extend_schema(responses=ProjectSerializer, operation_id="project")
    def get(self, request: Request) -> Response:
        return Response(ProjectSerializer(self.project).data)

    @extend_schema(request=ProjectSerializer, responses=ProjectSerializer, operation_id="settings")
    def patch(self, request: Request) -> Response:
        """Change settings or questions. It all takes effect at once, or none of it does."""
        with locked(self.project.pk):
            given = changes(request, ProjectSerializer, self.project)
            if specs := given.pop("questions", None):
                if not all("key" in spec for spec in specs):
                    raise ValidationError({"questions": ["Each needs its `key`."]})
                actions.set_questions(project=self.project, specs=specs)
            if first := take_first_question(given):
                question, *others = questions_of(self.project)
                if others:
                    raise ValidationError({"questions": ["There are several. Change one there."]})
                actions.update_question(question=question, **first)
            actions.update_project(project=self.project, **given)
        return Response(ProjectSerializer(project_for(self.user, self.project.pk, Role.ADMIN)).data)

    @extend_schema(responses={204: None}, operation_id="delete_project")
    def delete(self, request: Request) -> Response:
        """Delete the project with all its items, votes and runs."""
        deleting.delete_project(project=self.project)
        return Response(status=204)


@extend_schema(tags=["projects"])
class Questions(ReadByMembers):
    @extend_schema(responses=QuestionSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(QuestionSerializer(questions_of(self.project), many=True).data)

    @extend_schema(request=QuestionSerializer, responses={201: QuestionSerializer})
    def post(self, request: Request) -> Response:
        """Ask another question. Unless it is optional, every item needs votes again."""
        question = actions.add_question(project=self.project, **self.validated(QuestionSerializer))
        return Response(QuestionSerializer(question).data, status=201)


@extend_schema(tags=["projects"])
class OneQuestion(ProjectEndpoint):
    def find(self, question_id: int) -> Question:
        question = get_object_or_404(visible(Question, self.project), id=question_id)
        question.project = self.project
        return question

    @extend_schema(request=QuestionSerializer, responses=QuestionSerializer)
    def patch(self, request: Request, question_id: int) -> Response:
        with locked(self.project.pk):
            question = self.find(question_id)
            actions.update_question(
                question=question, **changes(request, QuestionSerializer, question)
            )
        return Response(QuestionSerializer(self.find(question_id)).data)

    @extend_schema(responses={202: None})
    def delete(self, request: Request, question_id: int) -> Response:
        """Have a worker delete the question, with its votes, gold labels, decisions and runs."""
        deleting.delete_question(question=self.find(question_id))
        return Response(status=202)
