from django.contrib import admin
from django.contrib.auth.admin import UserAdmin

from server.accounts.models import Team, User

admin.site.site_header = admin.site.site_title = "Medalboard"
admin.site.register(User, UserAdmin)


@admin.register(Team)
class TeamAdmin(admin.ModelAdmin[Team]):
    list_display = ["name", "personal_to", "created_at"]
    search_fields = ["name", "members__username"]
    autocomplete_fields = ["members"]
    readonly_fields = ["personal_to"]
