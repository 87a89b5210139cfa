from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator import METHODS
from annotations.access import ProjectEndpoint
from annotations.jobs.api import JobSerializer
from annotations.models import Run
from annotations.runs import actions


class NewRunSerializer(serializers.Serializer):
    method = serializers.ChoiceField(list(METHODS), required=False)
    params = serializers.DictField(required=False)


class RunSerializer(JobSerializer):
    class Meta:
        model = Run
        fields = [
            *JobSerializer.Meta.fields,
            *("method", "params", "automatic", "item_count", "vote_count"),
            *("converged", "trace", "pruned"),
        ]


class Runs(ProjectEndpoint):
    @extend_schema(responses=RunSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The latest 100 runs, newest first."""
        runs = Run.objects.filter(project=self.project).order_by("-pk")[:100]
        return Response(RunSerializer(runs, many=True).data)

    @extend_schema(request=NewRunSerializer, responses={201: RunSerializer})
    def post(self, request: Request) -> Response:
        """Aggregate. With a method other than the project's, the run is a trial until adopted."""
        given = self.validated(NewRunSerializer)
        run = actions.start_run(project=self.project, by=self.user, **given)
        return Response(RunSerializer(run).data, status=201)


class OneRun(ProjectEndpoint):
    @extend_schema(responses=RunSerializer)
    def get(self, request: Request, run_id: int) -> Response:
        return Response(RunSerializer(get_object_or_404(Run, project=self.project, pk=run_id)).data)


class Adoption(ProjectEndpoint):
    @extend_schema(request=None, responses=RunSerializer)
    def post(self, request: Request, run_id: int) -> Response:
        """Make this run current, and its method the project's."""
        run = get_object_or_404(Run, project=self.project, pk=run_id)
        actions.adopt_run(run=run)
        return Response(RunSerializer(run).data)
