from django import forms

from annotations.models import Role


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150)
    role = forms.ChoiceField(choices=Role.choices)
    password = forms.CharField(
        required=False,
        strip=False,
        help_text="Only for someone who has no account yet.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class InviteForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices, label="They join as")
    days = forms.TypedChoiceField(
        label="The link expires",
        choices=[(1, "in a day"), (7, "in a week"), (30, "in 30 days"), (0, "never")],
        coerce=int,
        initial=7,
    )


class LinkForm(forms.Form):
    name = forms.CharField(label="Imported name", strip=False)
    username = forms.CharField(label="Member")
