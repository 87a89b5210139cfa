from django.urls import path

from annotations.review import api as endpoints
from annotations.review import pages as views

pages = [
    path("review/", views.review, name="review"),
    path("review/decisions/", views.decision_list, name="decisions"),
    path("items/<int:item_id>/", views.item, name="item"),
    path("items/<int:item_id>/decision/", views.decision, name="decision"),
]
api = [
    path("review/", endpoints.Waiting.as_view()),
    path("decisions/", endpoints.Decisions.as_view()),
    path("decisions/<int:item_id>/", endpoints.OneDecision.as_view()),
    path("decisions/<int:item_id>/undo/", endpoints.DecisionUndoing.as_view()),
]
