from django.http import HttpResponse
from django.shortcuts import render

from annotations.access import UserRequest, project_page
from annotations.models import Project, Role, Run
from annotations.runs.forms import RunForm


@project_page(Role.ADMIN)
def overview(request: UserRequest, project: Project) -> HttpResponse:
    latest = Run.objects.filter(project=project).order_by("-pk").first()
    context = {"project": project, "form": RunForm(project), "latest": latest}
    return render(request, "dashboard/overview.html", context)
