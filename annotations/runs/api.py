from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator import METHODS
from annotations.access import QUESTION, ProjectEndpoint
from annotations.jobs.api import JobSerializer
from annotations.models import Run
from annotations.runs import actions
from annotations.votes.questionnaire import find_question


class NewRunSerializer(serializers.Serializer):
    question = serializers.CharField(required=False, help_text="Its key. By default, every one.")
    method = serializers.ChoiceField(list(METHODS), required=False)
    params = serializers.DictField(required=False)
    trial = serializers.BooleanField(
        allow_null=True,
        default=None,
        help_text="By default, a run is a trial if its method is not the question's.",
    )


class RunSerializer(JobSerializer):
    question = serializers.CharField(source="question.key")
    after = serializers.ListField(
        source="arguments.after",
        child=serializers.IntegerField(),
        default=list,
        help_text="The runs of the other questions, which end before this one.",
    )

    class Meta:
        model = Run
        fields = [
            *JobSerializer.Meta.fields,
            *("question", "after", "method", "params", "automatic", "trial"),
            *("item_count", "vote_count", "converged", "trace", "pruned"),
        ]


class Runs(ProjectEndpoint):
    @extend_schema(parameters=[QUESTION], responses=RunSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The latest 100 runs, newest first; without `question`, of every question."""
        runs = Run.objects.filter(project=self.project).select_related("question")
        if "question" in request.query_params:
            runs = runs.filter(question=self.question)
        return Response(RunSerializer(runs.order_by("-pk")[:100], many=True).data)

    @extend_schema(request=NewRunSerializer, responses={201: RunSerializer})
    def post(self, request: Request) -> Response:
        """Aggregate. With several questions the reply is the run that ends last."""
        given = self.validated(NewRunSerializer)
        if key := given.pop("question", request.query_params.get("question")):
            runs = actions.start_runs([find_question(self.project, key)], by=self.user, **given)
        else:
            runs = actions.aggregate_all(self.project, by=self.user, **given)
        return Response(RunSerializer(runs[-1]).data, status=201)


class OneRun(ProjectEndpoint):
    @extend_schema(responses=RunSerializer)
    def get(self, request: Request, run_id: int) -> Response:
        return Response(RunSerializer(get_object_or_404(Run, project=self.project, pk=run_id)).data)


class Adoption(ProjectEndpoint):
    @extend_schema(request=None, responses=RunSerializer)
    def post(self, request: Request, run_id: int) -> Response:
        """Give its question this run's method and results.

        If votes that it counted have been taken away since, the reply is a new run to wait for.
        """
        run = get_object_or_404(Run, project=self.project, pk=run_id)
        return Response(RunSerializer(actions.adopt_run(run=run, by=self.user)).data)
