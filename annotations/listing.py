"""Sort and page a data frame by a request's query, for a page or for the API."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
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
MOST_BY_SELECTION = 5000  # rows; deeper than this, sorting them all is quicker


class SortField(serializers.ChoiceField):
    def __init__(self, columns: Iterable[str], **options: Any) -> None:
        choices = [sign + column for column in columns for sign in ("", "-")]
        super().__init__(choices, help_text="A minus puts the highest first.", **options)


@dataclass(frozen=True)
class Listing:
    """A sorted frame that a paginator can slice. Only as much is sorted as the slice needs."""

    rows: pl.DataFrame
    sort: Sequence[str]  # columns; a minus puts the highest first
    columns: Sequence[str | pl.Expr] = ("*",)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, span: slice) -> list[dict[str, Any]]:
        ranked = self.rows.lazy().sort(
            [key.lstrip("-") for key in self.sort],
            descending=[key.startswith("-") for key in self.sort],
            nulls_last=True,
            maintain_order=True,
        )
        if span.stop <= MOST_BY_SELECTION:
            ranked = ranked.head(span.stop)
        return ranked.collect()[span].select(self.columns).to_dicts()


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


def paged(request: HttpRequest, rows: Any) -> Page:
    return Paginator(rows, PAGE_ROWS).get_page(request.GET.get("page"))


class Pagination(LimitOffsetPagination):
    default_limit, max_limit = 100, 10_000

    def reply(self, request: Request, rows: Listing, *columns: str | pl.Expr) -> Response:
        shown: Any = replace(rows, columns=columns)
        return self.get_paginated_response(self.paginate_queryset(shown, request))
