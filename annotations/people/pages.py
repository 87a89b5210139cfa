from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from aggregator.errors import InputError
from annotations.access import UserRequest, project_page
from annotations.accounts.actions import create_account
from annotations.accounts.forms import NewAccountForm
from annotations.accounts.pages import log_in_new_account
from annotations.forms import errors_on, refuse_if_changed, show_once, take_secret
from annotations.models import Invite, Member, Project, Role
from annotations.people import actions
from annotations.people.forms import InviteForm, LinkForm, MemberForm
from annotations.queue.checks import paused_annotators
from annotations.votes.annotators import link_annotator


def people_page(request: UserRequest, project: Project, **context: Any) -> HttpResponse:
    members = Member.objects.filter(project=project).select_related("user")
    defaults = {
        "project": project,
        "members": members.order_by("user__username"),
        "paused": paused_annotators(project),
        "secret": take_secret(request),
        "invites": project.invites.order_by("id"),
        "roles": Role.choices,
        "member_form": MemberForm(),
        "invite_form": InviteForm(prefix="invite"),
        "link_form": LinkForm(prefix="link"),
    }
    return render(request, "people/people.html", defaults | context)


@project_page(Role.ADMIN)
@never_cache
def people(request: UserRequest, project: Project) -> HttpResponse:
    form = MemberForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            member = actions.add_member(project=project, **form.cleaned_data)
            messages.success(request, f"{member.user.username} has the {member.role} role.")
            if not member.user.is_active:
                messages.warning(request, "Their account is disabled, so they cannot log in.")
            return redirect("people", project.pk)
    return people_page(request, project, member_form=form)


@project_page(Role.ADMIN)
@require_POST
def change_role(request: UserRequest, project: Project, member_id: int) -> HttpResponse:
    member = get_object_or_404(Member, project=project, id=member_id)
    if (role := request.POST.get("role")) not in Role.values:
        raise InputError("Choose a role.")
    refuse_if_changed(request, member.role, f"{member.user}'s role")
    actions.change_role(member=member, role=str(role))
    messages.success(request, f"{member.user} has the {role} role.")
    return redirect("project" if member.user == request.user else "people", project.pk)


@project_page(Role.ADMIN)
@require_POST
def remove_member(request: UserRequest, project: Project, member_id: int) -> HttpResponse:
    member = get_object_or_404(Member, project=project, id=member_id)
    actions.remove_member(member=member)
    messages.success(request, f"{member.user} is removed. Their votes stay.")
    if actions.open_invites().filter(project=project).exists():
        advice = "If they have an invite link, revoke it, or they could join under another name."
        messages.warning(request, advice)
    return redirect("home") if member.user == request.user else redirect("people", project.pk)


@project_page(Role.ADMIN)
def invite(request: UserRequest, project: Project) -> HttpResponse:
    form = InviteForm(request.POST or None, prefix="invite")
    if form.is_valid():
        made, secret = actions.create_invite(project=project, by=request.user, **form.cleaned_data)
        link = request.build_absolute_uri(reverse("join", args=[secret]))
        show_once(request, f"The new invite link, number {made.pk}", link)
    elif form.is_bound:
        return people_page(request, project, invite_form=form)
    return redirect("people", project.pk)


@project_page(Role.ADMIN)
@require_POST
def revoke_invite(request: UserRequest, project: Project, invite_id: int) -> HttpResponse:
    actions.revoke_invite(invite=get_object_or_404(Invite, project=project, id=invite_id))
    messages.success(request, "The link no longer works.")
    return redirect("people", project.pk)


@project_page(Role.ADMIN)
@require_POST
def link(request: UserRequest, project: Project) -> HttpResponse:
    form = LinkForm(request.POST, prefix="link")
    if form.is_valid():
        with errors_on(form):
            name, username = form.cleaned_data["name"], form.cleaned_data["username"]
            if not (member := actions.find_member(project, username)):
                raise InputError(f"{username} is not a member of this project.")
            link_annotator(project=project, name=name, user=member.user)
            messages.success(request, f"{username} now votes as {name}.")
            return redirect("people", project.pk)
    return people_page(request, project, link_form=form)


def join(request: HttpRequest, secret: str) -> HttpResponse:
    if not (invitation := actions.open_invite(secret)):
        message = "This invite has expired or been revoked. Ask for a new link."
        return render(request, "refused.html", {"message": message}, status=404)
    form = NewAccountForm(request.POST or None)
    if request.method == "POST":
        if not request.user.is_authenticated and form.is_valid():
            with errors_on(form):
                log_in_new_account(request, create_account(**form.cleaned_data))
        if request.user.is_authenticated:
            if actions.accept_invite(invite=invitation, user=request.user) != invitation.role:
                messages.info(request, "You are a member already, and your role stays as it is.")
            return redirect("project", invitation.project_id)
    return render(request, "people/join.html", {"invite": invitation, "form": form})
