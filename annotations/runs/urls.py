from django.urls import URLPattern, path

from annotations.runs import api as endpoints

pages: list[URLPattern] = []
api = [
    path("runs/", endpoints.Runs.as_view()),
    path("runs/<int:run_id>/", endpoints.OneRun.as_view()),
    path("runs/<int:run_id>/adopt/", endpoints.Adoption.as_view()),
]
