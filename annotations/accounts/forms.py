from django import forms
from django.contrib.auth.forms import AuthenticationForm, UsernameField

from annotations.accounts.actions import find_account


class NewAccountForm(forms.Form):
    username = UsernameField(
        max_length=150,
        help_text="Letters, digits and @ . + - _",
        widget=forms.TextInput({"autofocus": True}),
    )
    password = forms.CharField(
        strip=False,
        help_text="At least 8 characters.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class LoginForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "That username and password do not match."
    }

    def clean_username(self) -> str:
        """Phones capitalise the first letter, so any letter case finds the account."""
        typed = self.cleaned_data["username"]
        return account.username if (account := find_account(typed)) else typed


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label="What is it for?")
