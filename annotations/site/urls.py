"""Each feature lists its own `pages` and `api` routes; those of a project sit under its id."""

from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from annotations.accounts import urls as accounts
from annotations.dashboard import urls as dashboard
from annotations.exports import urls as exports
from annotations.imports import urls as imports
from annotations.people import urls as people
from annotations.projects import urls as projects
from annotations.queue import urls as queue
from annotations.review import urls as review
from annotations.runs import urls as runs
from annotations.site.health import health

FEATURES = [queue, projects, people, imports, runs, dashboard, review, exports]

urlpatterns = [
    path("api/projects/<int:project_id>/", include([url for f in FEATURES for url in f.api])),
    path("projects/<int:project_id>/", include([url for f in FEATURES for url in f.pages])),
    *accounts.site,
    *projects.site,
    *people.site,
    path("api/schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("api/docs/", SpectacularSwaggerSplitView.as_view(url_name="schema"), name="api-docs"),
    path("health/", health, name="health"),
]
