"""The Data page, and creating a project from a file."""

from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from aggregator.formats.labels import class_key
from annotations import fields
from annotations.access import UserRequest, question_page, require_site_admin
from annotations.exports.downloads import FORMATS
from annotations.exports.selection import ExportQuery
from annotations.exports.tables import TABLES
from annotations.imports.answers import relabelling
from annotations.imports.pages import address, import_page, upload
from annotations.listing import page_query
from annotations.models import Import, Project, Question, Role
from annotations.projects.actions import create_project
from annotations.templatetags.results import asks_several
from annotations.votes.questionnaire import questions_of


@question_page(Role.ADMIN)
def data(request: UserRequest, question: Question) -> HttpResponse:
    project = question.project
    if request.method == "POST":
        return upload(request, project, request.POST.get("kind", ""))
    imports, query = Import.objects.filter(project=project), page_query(request, ExportQuery)
    matching = fields.items_matching(project, query)
    context = {
        "project": project,
        "question": question,
        "all": questions_of(project),
        "page": Paginator(imports.order_by("-pk"), 20).get_page(request.GET.get("page")),
        "kinds": [kind for kind in Import.Kind if kind != Import.Kind.CONTENT],
        "query": query,
        "matching": None if matching is None else len(matching),
        "field_names": fields.annotator_names(fields.of_annotators(project)),
        "exports": [export_row(question, name, query) for name in TABLES],
    }
    return render(request, "imports/data.html", context)


def export_row(question: Question, name: str, query: dict[str, Any]) -> dict[str, Any]:
    table = TABLES[name]
    about = question.key if table.one_question and asks_several(question.project) else None
    given = urlencode({key: each for key, each in (query | {"question": about}).items() if each})
    links = {
        FORMATS[ending].title: reverse(
            "export", kwargs={"project_id": question.project_id, "table": name, "ending": ending}
        )
        + (f"?{given}" if given else "")
        for ending in table.endings
    }
    return {"name": name, "title": table.title, "about": about, "links": links}


@login_required
@require_POST
def upload_project(request: UserRequest) -> HttpResponse:
    return upload(request, None, Import.Kind.VOTES)


@login_required
def project_preview(request: UserRequest, import_id: int) -> HttpResponse:
    require_site_admin(request.user)
    source = get_object_or_404(Import, pk=import_id, created_by=request.user)
    if source.project_id:
        return redirect(address(source))
    return import_page(request, None, source, partial(project_from, source))


def project_from(source: Import, name: str) -> Project:
    """Its questions and classes are the project's own, so an undo of the import leaves them."""
    specs = {}
    for found in source.report["questions"]:
        relabel = relabelling(source.options, found["key"] or "")
        names = (relabel.get(class_key(label), label) for label, _ in found["unknown_labels"])
        if classes := list(dict.fromkeys(filter(None, names))):
            prompt = "" if found["key"] == Question.FIRST_KEY else found["name"][:500]
            specs[found["key"]] = {"key": found["key"], "prompt": prompt, "classes": classes}
    return create_project(by=source.created_by, name=name, questions=list(specs.values()))
