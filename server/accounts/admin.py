from typing import Any

from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.forms import ModelForm
from django.http import HttpRequest

from server.accounts.models import Team, User

admin.site.site_header = admin.site.site_title = "Medalboard"
# The admin's own form would take any number of guesses.
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]
admin.site.register(User, UserAdmin)


@admin.register(Team)
class TeamAdmin(admin.ModelAdmin[Team]):
    """The operator can rename a team or change its lead. Members come only by accepting an invitation."""

    list_display = ["name", "lead", "personal_to", "created_at"]
    search_fields = ["name", "members__username"]
    readonly_fields = ["members", "personal_to"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_form(
        self, request: HttpRequest, obj: Team | None = None, change: bool = False, **kwargs: Any
    ) -> type[ModelForm[Team]]:
        form = super().get_form(request, obj, change, **kwargs)
        if lead := form.base_fields.get("lead"):
            lead.queryset = obj.members.all() if obj and not obj.is_personal else User.objects.none()  # type: ignore[attr-defined]
        return form
