from django.urls import URLPattern, path

from annotations.adaptive.api import ProjectSpending

pages: list[URLPattern] = []
api = [path("spending/", ProjectSpending.as_view(), name="api-spending")]
