from django.urls import path

from annotations.dashboard import api as endpoints
from annotations.dashboard import pages as views
from annotations.dashboard import runs
from annotations.dashboard.overview import overview

pages = [
    path("overview/", overview, name="overview"),
    path("items/", views.item_list, name="items"),
    path("annotators/", views.annotator_list, name="annotators"),
    path("annotators/exclude/", views.group_exclusion, name="exclude-annotators"),
    path("annotators/<int:annotator_id>/", views.annotator, name="annotator"),
    path("annotators/<int:annotator_id>/exclude/", views.exclusion, name="exclude-annotator"),
    path("confusion/", views.confusion, name="confusion"),
    path("runs/", runs.runs, name="runs"),
    path("runs/<int:run_id>/progress/", runs.progress, name="run-progress"),
    path("runs/<int:run_id>/", runs.one_run, name="run"),
    path("runs/<int:run_id>/adopt/", runs.adopt, name="adopt-run"),
]
api = [
    path("agreement/", endpoints.AgreementFigures.as_view()),
    path("summary/", endpoints.Summary.as_view()),
    path("confusion/", endpoints.Confusion.as_view()),
    path("annotators/<int:annotator_id>/", endpoints.OneAnnotator.as_view()),
    path("items/", endpoints.Items.as_view()),
    path("items/<int:item_id>/", endpoints.OneItem.as_view()),
]
