from django.urls import path

from annotations.imports import api as endpoints
from annotations.imports import pages as views
from annotations.imports.media import Media

pages = [path("data/<int:import_id>/", views.one_import, name="import")]
api = [
    path("imports/", endpoints.Imports.as_view()),
    path("imports/<int:import_id>/", endpoints.OneImport.as_view()),
    path("imports/<int:import_id>/confirm/", endpoints.Confirmation.as_view()),
    path("imports/<int:import_id>/undo/", endpoints.Undoing.as_view()),
    path("media/", Media.as_view()),
]
