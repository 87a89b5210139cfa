from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from aggregator.errors import InputError
from aggregator.exports import csv_chunks, jsonl_chunks, parquet_chunks, xlsx_chunks
from annotations.access import ProjectEndpoint, UserRequest, page_question, project_page
from annotations.exports.selection import ExportQuery, Frames, Selection
from annotations.exports.tables import TABLES
from annotations.listing import api_query
from annotations.models import Project, Role
from annotations.runs.freshness import OUT_OF_DATE_HEADER, out_of_date
from annotations.templatetags.results import asks_several


class Format(NamedTuple):
    title: str
    content_type: str
    chunks: Callable[[Frames], Iterator[bytes]]


WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
FORMATS = {
    "csv": Format("CSV", "text/csv; charset=utf-8", partial(csv_chunks, excel=True)),
    "jsonl": Format("JSON Lines", "application/x-ndjson", jsonl_chunks),
    "parquet": Format("Parquet", "application/vnd.apache.parquet", parquet_chunks),
    "xlsx": Format("Excel", WORKBOOK, xlsx_chunks),
}


def download(
    project: Project, name: str, ending: str, query: Mapping[str, Any], *, excel: bool = True
) -> StreamingHttpResponse:
    table, form = TABLES[name], FORMATS[ending]
    selection = Selection.of(project, query, one_question=table.one_question)
    write = csv_chunks if ending == "csv" and not excel else form.chunks
    one_of_several = len(selection.questions) == 1 and asks_several(project)
    title = f"{project.name[:60]} {selection.questions[0].key[:40] if one_of_several else ''}"
    file = f"{slugify(f'{title} {table.title}', allow_unicode=True)}.{ending}"
    stale = table.from_runs and any(map(out_of_date, selection.questions))
    headers = {
        "Content-Disposition": content_disposition_header(True, file),
        OUT_OF_DATE_HEADER: str(stale).lower(),
    }
    frames = table.frames(selection)
    if (name, ending) == ("dataset", "jsonl"):
        # Arrow's readers type a column by its first rows, and fail where those are all null.
        frames = (rows.fill_null("").fill_null(0) for rows in frames)
    return StreamingHttpResponse(write(frames), content_type=form.content_type, headers=headers)


@project_page(Role.ADMIN)
def page(request: UserRequest, project: Project, table: str, ending: str) -> StreamingHttpResponse:
    if not (query := ExportQuery(data=request.GET)).is_valid():
        raise InputError("The filter in this address cannot be used.")
    first = {"question": page_question(request, project).key} if TABLES[table].one_question else {}
    return download(project, table, ending, query.validated_data | first)


class Export(ProjectEndpoint):
    @extend_schema(
        tags=["exports"],
        parameters=[
            ExportQuery,
            OpenApiParameter("excel", bool, description="false leaves out the CSV's BOM"),
        ],
        responses={
            (200, form.content_type.partition(";")[0]): OpenApiTypes.BINARY
            for form in FORMATS.values()
        },
    )
    def get(self, request: Request, table: str, ending: str) -> StreamingHttpResponse:
        """`export` is the final labels, and `dataset` has the content too. All are streamed."""
        excel = request.query_params.get("excel", "true").lower() not in ("false", "0")
        return download(self.project, table, ending, api_query(request, ExportQuery), excel=excel)
