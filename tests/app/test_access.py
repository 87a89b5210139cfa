"""Every route, with every method, as every kind of visitor."""

import re

import pytest
from django.db import transaction
from django.urls import URLResolver, get_resolver

from annotations.models import Annotator, Invite, Item, Job, LabelClass, Member
from annotations.people.actions import create_invite
from annotations.projects.actions import create_project
from tests.app.cast import PETS, VOTES

PAGE, API = "projects/<int:project_id>/", "api/projects/<int:project_id>/"
# The lowest standing that a route lets in. Any other route of a project is for its admins.
OPEN_TO = {
    "anonymous": [
        *("login/", "logout/", "health/", "api/schema/", "api/docs/"),
        *("setup/<str:secret>/", "join/<str:secret>/", "reset/<uidb64>/<token>/"),
    ],
    "outsider": ["", "account/", "account/password/", "account/tokens/<int:token_id>/revoke/"],
    "annotator": [
        *(PAGE, f"{PAGE}label/"),
        *(API + path for path in ["next/", "votes/", "skips/", "skips/revisit/", "undo/"]),
        *(API + path for path in ["leave/", "flags/", "history/", "history/progress/", "media/"]),
        f"{API}flags/undo/",
    ],
    "reviewer": [
        *(PAGE + path for path in ["review/", "review/decisions/", "items/<int:item_id>/"]),
        *(f"{PAGE}items/<int:item_id>/decision/", f"{API}items/<int:item_id>/"),
        *(API + path for path in ["review/", "decisions/", "decisions/<int:item_id>/"]),
        f"{API}decisions/<int:item_id>/undo/",
    ],
    "site_admin": [
        *("accounts/", "accounts/<int:user_id>/reset-link/", "accounts/<int:user_id>/standing/"),
        *("projects/new/", "uploads/", "uploads/<int:import_id>/", "api/projects/"),
    ],
}
FOR_READING = {API: "annotator", f"{API}questions/": "annotator", "api/projects/": "outsider"}
STANDINGS = ["anonymous", "outsider", "annotator", "reviewer", "admin", "site_admin"]
METHODS = ["get", "post", "put", "patch", "delete"]


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern)


def needed(route, method):
    if method == "get" and route in FOR_READING:
        return FOR_READING[route]
    listed = [standing for standing, paths in OPEN_TO.items() if route in paths]
    assert listed or route.startswith((PAGE, API)), f"say who may use {route}"
    return listed[0] if listed else "admin"


@pytest.fixture
def ids(cast):
    source = cast.upload("votes", VOTES)
    run = cast.aggregate()
    create_invite(project=cast.project, by=cast.admin.user, role="annotator", days=1)
    return {
        "project_id": cast.project.pk,
        "import_id": source["id"],
        "run_id": run["id"],
        "job_id": Job.objects.create(project=cast.project, task="delete-class", state="done").pk,
        "item_id": Item.objects.first().pk,
        "annotator_id": Annotator.objects.first().pk,
        "class_id": LabelClass.objects.first().pk,
        "question_id": cast.question.pk,
        "member_id": Member.objects.first().pk,
        "invite_id": Invite.objects.first().pk,
        "user_id": cast.admin.user.pk,
    }


def attempt(client, method, route, ids, data=None):
    """The reply, with whatever the request changed rolled back."""
    path = "/" + re.sub(r"<(?:\w+:)?(\w+)>", lambda part: str(ids.get(part[1], 1)), route)
    with transaction.atomic():
        reply = getattr(client, method)(path, *([data] if data else []))
        transaction.set_rollback(True)
    if method == "get" and path.startswith(reply.get("Location", "?")):
        reply.status_code = 405  # a form's address, opened again, leads to the page above it
    return reply


def is_refusal(reply):
    return reply.status_code in (401, 403, 404) or getattr(reply, "url", "").startswith("/login/?")


@pytest.mark.parametrize("visitor", STANDINGS)
def test_each_route_lets_in_exactly_those_it_should(cast, ids, visitor):
    client, wrong = getattr(cast, visitor), []
    # These answer 404 to anyone here, for want of a secret, a file or an upload of their own.
    nothing_there = (
        "<str:secret>/",
        "media/",
        "uploads/<int:import_id>/",
        "decisions/<int:item_id>/",
    )
    for route in set(routes()) - ({"logout/"} if visitor != "anonymous" else set()):
        for method in METHODS:
            reply = attempt(client, method, route, ids)
            allowed = STANDINGS.index(visitor) >= STANDINGS.index(needed(route, method))
            if reply.status_code == 405 or (
                reply.status_code == 404 and route.endswith(nothing_there)
            ):
                continue
            hidden = visitor == "outsider" and route.startswith((PAGE, API))
            if is_refusal(reply) == allowed or (hidden and reply.status_code != 404):
                wrong.append((method, route, reply.status_code))
    assert wrong == []


def test_one_projects_ids_mean_nothing_in_another(cast, ids):
    other = create_project(by=cast.site_admin.user, name="Other", questions=PETS)
    nested = [r for r in routes() if r.startswith((PAGE, API)) and r.count("<") > 1]
    replies = {
        (method, route): attempt(cast.site_admin, method, route, ids | {"project_id": other.pk})
        for route in nested
        for method in METHODS
    }
    assert [key for key, reply in replies.items() if reply.status_code not in (404, 405)] == []


@pytest.mark.parametrize("junk", ["", "x\0y", "-1", "9" * 30, "nan", "²", "<b>"])
def test_junk_in_any_field_is_never_a_server_error(cast, ids, junk):
    names = "page sort label status q item before after run against kind action method name"
    names += " username role flag excluded standing said margin low high limit skip position"
    names += " question field value annotator_field annotator_value then class_id undo seen"
    for route in set(routes()) - {"logout/", "health/", "api/schema/"}:
        for method in ("get", "post"):
            reply = attempt(cast.site_admin, method, route, ids, dict.fromkeys(names.split(), junk))
            assert reply.status_code < 500, (method, route)
