from django.urls import path

from annotations.people import api as endpoints
from annotations.people import pages as views

site = [path("join/<str:secret>/", views.join, name="join")]
pages = [
    path("people/", views.people, name="people"),
    path("people/<int:member_id>/remove/", views.remove_member, name="remove-member"),
    path("people/<int:member_id>/role/", views.change_role, name="change-role"),
    path("people/link/", views.link, name="link-annotator"),
    path("invites/", views.invite, name="invite"),
    path("invites/<int:invite_id>/revoke/", views.revoke_invite, name="revoke-invite"),
]
api = [
    path("members/", endpoints.Members.as_view()),
    path("members/<int:member_id>/", endpoints.OneMember.as_view()),
    path("invites/", endpoints.Invites.as_view()),
    path("invites/<int:invite_id>/", endpoints.OneInvite.as_view()),
]
