from django.urls import path

from annotations.runs import api as endpoints
from annotations.runs import pages as views

pages = [
    path("runs/", views.runs, name="runs"),
    path("runs/<int:run_id>/progress/", views.progress, name="run-progress"),
    path("runs/<int:run_id>/", views.one_run, name="run"),
    path("runs/<int:run_id>/adopt/", views.adopt, name="adopt-run"),
]
api = [
    path("runs/", endpoints.Runs.as_view()),
    path("runs/<int:run_id>/", endpoints.OneRun.as_view()),
    path("runs/<int:run_id>/adopt/", endpoints.Adoption.as_view()),
]
