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
        "invalid_login": "That username and password do not match.",
        "inactive": "This account is disabled. Ask a site admin about it.",
    }

    def get_invalid_login_error(self) -> forms.ValidationError:
        """Only someone who knows the password learns that the account is disabled."""
        account = find_account(self.cleaned_data["username"])
        locked_out = getattr(self.request, "axes_locked_out", False)
        disabled = account and not account.is_active and not locked_out
        if account and disabled and account.check_password(self.cleaned_data["password"]):
            return forms.ValidationError(self.error_messages["inactive"], code="inactive")
        return super().get_invalid_login_error()

    def clean_username(self) -> str:
        """Phones capitalise the first letter, so any letter case finds the account."""
        typed = self.cleaned_data["username"]
        return account.username if (account := find_account(typed)) else typed


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label="What is it for?")
