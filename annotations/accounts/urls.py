from django.contrib.auth.views import LogoutView
from django.urls import path

from annotations.accounts import pages

site = [
    path("setup/<str:secret>/", pages.setup, name="setup"),
    path("login/", pages.Login.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("reset/<uidb64>/<token>/", pages.ResetPassword.as_view(), name="reset-password"),
    path("account/", pages.account, name="account"),
    path("account/password/", pages.ChangePassword.as_view(), name="change-password"),
    path("account/tokens/<int:token_id>/revoke/", pages.revoke_token, name="revoke-token"),
    path("accounts/", pages.accounts, name="accounts"),
    path("accounts/<int:user_id>/reset-link/", pages.reset_link, name="reset-link"),
    path("accounts/<int:user_id>/standing/", pages.standing, name="standing"),
]
