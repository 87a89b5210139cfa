from django.urls import path

from annotations.projects import api as endpoints
from annotations.projects import pages as views

site = [
    path("", views.home, name="home"),
    path("projects/new/", views.new_project, name="new-project"),
    path("api/projects/", endpoints.Projects.as_view()),
]
pages = [
    path("", views.front_door, name="project"),
    path("settings/", views.settings, name="settings"),
    path("delete/", views.delete_project, name="delete-project"),
    path("classes/new/", views.add_classes, name="add-classes"),
    path("classes/<int:class_id>/", views.edit_class, name="edit-class"),
    path("classes/<int:class_id>/delete/", views.delete_class, name="delete-class"),
    path("classes/deleting/<int:job_id>/", views.class_deletion, name="class-deletion"),
]
api = [path("", endpoints.OneProject.as_view())]
