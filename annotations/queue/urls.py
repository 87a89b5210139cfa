from django.urls import path

from annotations.queue import api as endpoints
from annotations.queue import pages as views
from annotations.queue.adaptive.api import ProjectSpending

pages = [
    path("label/", views.label, name="label"),
    path("people/resume/<int:annotator_id>/", views.resume_annotator, name="resume-annotator"),
]
api = [
    path("votes/", endpoints.Votes.as_view()),
    path("next/", endpoints.Next.as_view()),
    path("skips/", endpoints.Skips.as_view()),
    path("skips/revisit/", endpoints.Revisit.as_view()),
    path("undo/", endpoints.Undo.as_view()),
    path("leave/", endpoints.Leave.as_view()),
    path("flags/", endpoints.Flags.as_view()),
    path("flags/undo/", endpoints.Unflag.as_view()),
    path("history/", endpoints.History.as_view()),
    path("history/progress/", endpoints.OwnProgress.as_view()),
    path("spending/", ProjectSpending.as_view()),
]
