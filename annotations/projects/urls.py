from django.urls import path

from annotations.projects import api as endpoints
from annotations.projects import data
from annotations.projects import pages as views
from annotations.projects import question_pages as asking

site = [
    path("", views.home, name="home"),
    path("projects/new/", views.new_project, name="new-project"),
    path("uploads/", data.upload_project, name="upload-project"),
    path("uploads/<int:import_id>/", data.project_preview, name="project-preview"),
    path("api/projects/", endpoints.Projects.as_view()),
]
pages = [
    path("", views.front_door, name="project"),
    path("data/", data.data, name="data"),
    path("settings/", views.settings, name="settings"),
    path("delete/", views.delete_project, name="delete-project"),
    path("questions/new/", asking.add_question, name="add-question"),
    path("questions/<int:question_id>/", asking.edit_question, name="edit-question"),
    path("questions/<int:question_id>/delete/", asking.delete_question, name="delete-question"),
    path("classes/new/", asking.add_classes, name="add-classes"),
    path("classes/<int:class_id>/", asking.edit_class, name="edit-class"),
    path("classes/<int:class_id>/delete/", asking.delete_class, name="delete-class"),
    path("deleting/<int:job_id>/", asking.deletion, name="deletion"),
]
api = [
    path("", endpoints.OneProject.as_view()),
    path("questions/", endpoints.Questions.as_view()),
    path("questions/<int:question_id>/", endpoints.OneQuestion.as_view()),
]
