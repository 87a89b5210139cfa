"""Uploaded images and audio, for the project's members alone."""

import re

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from annotations.access import ProjectEndpoint
from annotations.models import MediaFile, Project, Role
from annotations.votes.reading import visible

MOST_RANGE_BYTES = 8 * 2**20


def normal_path(name: str) -> str:
    return "/" + name.replace("\\", "/").replace("\0", "").removeprefix("./").lstrip("/")


def is_named(file: MediaFile, path: str) -> bool:
    """Whether the two differ in leading folders alone."""
    return f"/{file.name}".endswith(path) or path.endswith(f"/{file.name}")


def find_media(project: Project, name: str) -> MediaFile | None:
    """The file of that path, else the only one that `is_named`."""
    path = normal_path(name)
    files = visible(MediaFile, project).filter(basename=path.rpartition("/")[2])
    if exact := files.filter(name=path[1:]).first():
        return exact
    near = [file for file in files if is_named(file, path)]
    return near[0] if len({file.digest for file in near}) == 1 else None


def serve(file: MediaFile, wanted: str) -> HttpResponseBase:
    """Browsers seek in a sound by asking for a range of it. Any other range gets the whole file."""
    opened = default_storage.open(file.path)
    span = re.fullmatch(r"bytes=([0-9]{1,15})-([0-9]{0,15})", wanted)
    first, last = (
        (int(span[1]), min(int(span[2] or opened.size), opened.size - 1)) if span else (1, 0)
    )
    if first > last:
        return FileResponse(opened, content_type=file.content_type)
    with opened:
        opened.seek(first)
        part = opened.read(min(last + 1 - first, MOST_RANGE_BYTES))
        headers = {"Content-Range": f"bytes {first}-{first + len(part) - 1}/{opened.size}"}
    return HttpResponse(part, file.content_type, status=206, headers=headers)


class Media(ProjectEndpoint):
    role = Role.ANNOTATOR

    @extend_schema(
        tags=["media"],
        parameters=[OpenApiParameter("name", str, required=True)],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request) -> HttpResponseBase:
        """An uploaded image or sound, by the name that an item gives it."""
        if not (file := find_media(self.project, request.query_params.get("name", ""))):
            raise Http404
        response = serve(file, request.headers.get("Range", ""))
        response["Accept-Ranges"] = "bytes"
        # The type comes from our list, never from the bytes, so a disguised page cannot run.
        response["Content-Security-Policy"] = "default-src 'none'; sandbox"
        response["Cache-Control"] = "private, max-age=3600"
        return response
