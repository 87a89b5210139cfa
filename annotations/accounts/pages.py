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

from aggregator.errors import InputError
from annotations.access import UserRequest, require_site_admin
from annotations.accounts import actions, resetting, tokens
from annotations.accounts.forms import LoginForm, NewAccountForm, TokenForm
from annotations.accounts.setup import setup_path
from annotations.database import writing
from annotations.forms import errors_on, refuse_if_changed, show_once, take_secret

STANDINGS = {"regular": "a regular account", "site-admin": "a site admin", "disabled": "disabled"}


class Login(views.LoginView):
    template_name = "accounts/login.html"
    authentication_form = LoginForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(needs_setup=setup_path() is not None, **context)


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = reverse_lazy("account")
    success_message = "Your password is changed. Any API tokens below work until you revoke them."


class ResetPassword(views.PasswordResetConfirmView):
    template_name = "accounts/password.html"
    success_url = reverse_lazy("login")
    token_generator = resetting.reset_tokens

    def form_valid(self, form: Any) -> HttpResponse:
        with writing():
            done = super().form_valid(form)
            revoked = resetting.after_reset(form.user)
        said = "Log in with it." if form.user.is_active else "The account is still disabled."
        advice = " Your API tokens are revoked, so make new ones." if revoked else ""
        messages.success(self.request, f"Your password is set. {said}{advice}")
        return done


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
    form = TokenForm(request.POST or None)
    if form.is_valid():
        show_once(
            request, "Your new token", tokens.issue_token(user=request.user, **form.cleaned_data)
        )
        return redirect("account")
    return render(request, "accounts/account.html", {"form": form, "secret": take_secret(request)})


@login_required
@require_POST
def revoke_token(request: UserRequest, token_id: int) -> HttpResponse:
    tokens.revoke_token(user=request.user, token_id=token_id)
    messages.success(request, "The token is revoked.")
    return redirect("account")


@login_required
@never_cache
def accounts(request: UserRequest) -> HttpResponse:
    require_site_admin(request.user)
    page = Paginator(User.objects.order_by("username"), 100).get_page(request.GET.get("page"))
    return render(request, "accounts/accounts.html", {"page": page, "secret": take_secret(request)})


@login_required
@require_POST
def reset_link(request: UserRequest, user_id: int) -> HttpResponse:
    require_site_admin(request.user)
    user = get_object_or_404(User, id=user_id)
    link = request.build_absolute_uri(resetting.password_reset_path(user))
    show_once(
        request,
        f"A reset link for {user}, good once and for three days, in place of any earlier one",
        link,
    )
    return redirect("accounts")


@login_required
@require_POST
def standing(request: UserRequest, user_id: int) -> HttpResponse:
    require_site_admin(request.user)
    user, choice = get_object_or_404(User, id=user_id), request.POST.get("standing", "")
    if choice not in STANDINGS:
        raise InputError("Choose a standing for the account.")
    now = "site-admin" if user.is_superuser else "regular"
    refuse_if_changed(request, now if user.is_active else "disabled", f"{user}'s standing")
    actions.change_standing(
        user=user, by=request.user, site_admin=choice == "site-admin", active=choice != "disabled"
    )
    messages.success(request, f"{user} is now {STANDINGS[choice]}.")
    return redirect("accounts")
