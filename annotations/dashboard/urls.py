from django.urls import path

from annotations.dashboard import api as endpoints
from annotations.dashboard import pages as views

pages = [path("overview/", views.overview, name="overview")]
api = [path("agreement/", endpoints.Agreement.as_view())]
