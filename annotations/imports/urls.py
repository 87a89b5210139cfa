from django.urls import path

from annotations.imports import api as endpoints
from annotations.imports import pages as views
from annotations.imports.media import Media

site = [
    path("uploads/", views.upload_project, name="upload-project"),
    path("uploads/<int:import_id>/", views.project_preview, name="project-preview"),
]
pages = [
    path("data/", views.data, name="data"),
    path("data/<int:import_id>/", views.one_import, name="import"),
]
api = [
    path("imports/", endpoints.Imports.as_view()),
    path("imports/<int:import_id>/", endpoints.OneImport.as_view()),
    path("imports/<int:import_id>/confirm/", endpoints.Confirmation.as_view()),
    path("imports/<int:import_id>/undo/", endpoints.Undoing.as_view()),
    path("media/", Media.as_view()),
]
