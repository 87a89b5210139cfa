from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.access import ProjectEndpoint
from annotations.imports import actions
from annotations.imports.options import ImportOptions
from annotations.jobs.api import JobSerializer
from annotations.models import Import


class NewImportSerializer(ImportOptions):
    file = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        required=False,
        help_text="One or more. Only the kind `content` needs none.",
    )
    kind = serializers.ChoiceField(Import.Kind.choices, default=Import.Kind.VOTES)
    preview = serializers.BooleanField(
        default=False, help_text="Stop at the state `previewed`, with a report, until confirmed."
    )


class ImportSerializer(JobSerializer):
    title = serializers.CharField()

    class Meta:
        model = Import
        fields = [*JobSerializer.Meta.fields, "kind", "title", "options", "report", "undone"]


class Imports(ProjectEndpoint):
    parser_classes = [MultiPartParser, JSONParser]

    @extend_schema(responses=ImportSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The latest 100 imports, newest first."""
        imports = Import.objects.filter(project=self.project).order_by("-pk")[:100]
        return Response(ImportSerializer(imports, many=True).data)

    @extend_schema(request=NewImportSerializer, responses={201: ImportSerializer})
    def post(self, request: Request) -> Response:
        """Import files, all or nothing. Votes create the items and annotators that they name."""
        given = self.validated(NewImportSerializer)
        kind, uploads, preview = given.pop("kind"), given.pop("file", []), given.pop("preview")
        source = actions.start_import(
            project=self.project,
            by=self.user,
            kind=kind,
            uploads=uploads,
            options={name: value for name, value in given.items() if value},
            preview=preview,
        )
        return Response(ImportSerializer(source).data, status=201)


class ImportEndpoint(ProjectEndpoint):
    def source(self, import_id: int) -> Import:
        return get_object_or_404(Import, project=self.project, pk=import_id)


class OneImport(ImportEndpoint):
    @extend_schema(responses=ImportSerializer)
    def get(self, request: Request, import_id: int) -> Response:
        return Response(ImportSerializer(self.source(import_id)).data)


class Confirmation(ImportEndpoint):
    @extend_schema(request=ImportOptions, responses=ImportSerializer)
    def post(self, request: Request, import_id: int) -> Response:
        """Carry out a previewed import, or retry a failed one, with these further options."""
        options = self.validated(ImportOptions, partial=True)
        source = actions.confirm_import(source=self.source(import_id), options=options)
        return Response(ImportSerializer(source).data)


class Undoing(ImportEndpoint):
    @extend_schema(request=None, responses=ImportSerializer)
    def post(self, request: Request, import_id: int) -> Response:
        """Undo an import. It is queued again, and ends as `done` with `undone` true."""
        return Response(ImportSerializer(actions.undo_import(source=self.source(import_id))).data)
