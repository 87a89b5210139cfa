"""Sort and page a data frame by a request's query, for a page or for the API."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest
from rest_framework import serializers
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.request import Request
from rest_framework.response import Response

PAGE_ROWS = 50


class SortField(serializers.ChoiceField):
    def __init__(self, columns: Iterable[str], **options: Any) -> None:
        choices = [sign + column for column in columns for sign in ("", "-")]
        super().__init__(choices, help_text="A minus puts the highest first.", **options)


def sort_rows(rows: pl.DataFrame, sort: str) -> pl.DataFrame:
    return rows.sort(
        sort.lstrip("-"), descending=sort.startswith("-"), nulls_last=True, maintain_order=True
    )


def headings(columns: Mapping[str, str], sort: str) -> list[dict[str, str]]:
    """For dashboard/headings.html: each column's title, its order now, and its link's."""
    return [
        {
            "name": name,
            "title": title,
            "order": {name: "ascending", f"-{name}": "descending"}.get(sort, ""),
            "next": f"-{name}" if sort == name else name,
        }
        for name, title in columns.items()
    ]


def page_query(request: HttpRequest, kind: type[serializers.Serializer]) -> dict[str, Any]:
    """A page whose query is not understood says so, and shows everything."""
    query = kind(data=request.GET)
    if not query.is_valid():
        for name, errors in query.errors.items():
            messages.error(request, f"The filter was ignored. {name}: {errors[0]}")
        query = kind(data={})
        query.is_valid()
    return query.validated_data


def api_query(request: Request, kind: type[serializers.Serializer]) -> dict[str, Any]:
    query = kind(data=request.query_params)
    query.is_valid(raise_exception=True)
    return query.validated_data


def paged(request: HttpRequest, rows: pl.DataFrame) -> tuple[Page, pl.DataFrame]:
    page = Paginator(range(len(rows)), PAGE_ROWS).get_page(request.GET.get("page"))
    return page, rows.slice((page.number - 1) * PAGE_ROWS, PAGE_ROWS)


class FramePagination(LimitOffsetPagination):
    default_limit, max_limit = 100, 10_000

    def reply(self, request: Request, rows: pl.DataFrame) -> Response:
        places: Any = range(len(rows))
        shown = self.paginate_queryset(places, request) or []
        return self.get_paginated_response(rows[shown].to_dicts() if shown else [])
