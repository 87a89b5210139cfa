from typing import Any

from django.contrib import messages
from django.contrib.auth import login, views
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.contrib.messages.views import SuccessMessageMixin
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotations.access import UserRequest, require_site_admin
from annotations.accounts import actions, tokens
from annotations.accounts.forms import LoginForm, NewAccountForm, TokenForm
from annotations.accounts.setup import setup_path
from annotations.database import writing
from annotations.forms import errors_on


class Login(views.LoginView):
    template_name = "accounts/login.html"
    authentication_form = LoginForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(needs_setup=setup_path() is not None, **context)


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = reverse_lazy("account")
    success_message = "Your password is changed."


class ResetPassword(SuccessMessageMixin, views.PasswordResetConfirmView):
    template_name = "accounts/password.html"
    success_url = reverse_lazy("login")
    success_message = "Your password is set. Log in with it."


def log_in_new_account(request: HttpRequest, user: User) -> None:
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")


def setup(request: HttpRequest, secret: str) -> HttpResponse:
    form = NewAccountForm(request.POST or None)
    with errors_on(form), writing():
        if not constant_time_compare(request.path, setup_path() or ""):
            message = "This link is wrong, or has been used already."
            return render(request, "refused.html", {"message": message}, status=404)
        if form.is_valid():
            log_in_new_account(
                request, actions.create_account(**form.cleaned_data, site_admin=True)
            )
            return redirect("home")
    return render(request, "accounts/setup.html", {"form": form})


@login_required
@never_cache
def account(request: UserRequest) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        form, secret = TokenForm(), tokens.issue_token(user=request.user, **form.cleaned_data)
    context = {"form": form, "secret": secret}
    return render(request, "accounts/account.html", context)


@login_required
@require_POST
def revoke_token(request: UserRequest, token_id: int) -> HttpResponse:
    tokens.revoke_token(user=request.user, token_id=token_id)
    messages.success(request, "The token is revoked.")
    return redirect("account")


@login_required
@never_cache
def accounts(request: UserRequest, **context: Any) -> HttpResponse:
    require_site_admin(request.user)
    page = Paginator(User.objects.order_by("username"), 100).get_page(request.GET.get("page"))
    return render(request, "accounts/accounts.html", {"page": page, **context})


@login_required
@require_POST
def reset_link(request: UserRequest, user_id: int) -> HttpResponse:
    require_site_admin(request.user)
    user = get_object_or_404(User, id=user_id)
    link = request.build_absolute_uri(actions.password_reset_path(user))
    return accounts(request, link=link, linked=user)


@login_required
@require_POST
def standing(request: UserRequest, user_id: int) -> HttpResponse:
    require_site_admin(request.user)
    choice = request.POST.get("standing")
    actions.change_standing(
        user=get_object_or_404(User, id=user_id),
        by=request.user,
        site_admin=choice == "site-admin",
        active=choice != "disabled",
    )
    return redirect("accounts")
