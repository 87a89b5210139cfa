from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from aggregator.exports import csv_chunks, jsonl_chunks
from annotations.access import ProjectEndpoint, UserRequest, project_page
from annotations.exports.tables import TABLES
from annotations.models import Project, Role

CONTENT_TYPES = {"csv": "text/csv; charset=utf-8", "jsonl": "application/x-ndjson"}


def download(project: Project, table: str, ending: str, *, excel: bool) -> StreamingHttpResponse:
    title, frames = TABLES[table]
    rows = frames(project)
    chunks = csv_chunks(rows, excel=excel) if ending == "csv" else jsonl_chunks(rows)
    name = f"{slugify(f'{project.name[:60]} {title}', allow_unicode=True)}.{ending}"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(chunks, content_type=CONTENT_TYPES[ending], headers=headers)


@project_page(Role.ADMIN)
def page(request: UserRequest, project: Project, table: str, ending: str) -> StreamingHttpResponse:
    return download(project, table, ending, excel=True)


class Export(ProjectEndpoint):
    @extend_schema(
        tags=["exports"],
        parameters=[OpenApiParameter("excel", bool, description="false leaves out the CSV's BOM")],
        responses={
            (200, kind.partition(";")[0]): OpenApiTypes.STR for kind in CONTENT_TYPES.values()
        },
    )
    def get(self, request: Request, table: str, ending: str) -> StreamingHttpResponse:
        """`export` is the final labels. Every table is streamed."""
        excel = request.query_params.get("excel", "true").lower() not in ("false", "0")
        return download(self.project, table, ending, excel=excel)
