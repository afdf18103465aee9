from django.db import models

from server.accounts.models import User


class RequestCount(models.Model):
    """A user's API requests in the latest minute in which there was one."""

    user = models.OneToOneField(User, primary_key=True, on_delete=models.CASCADE, related_name="+")
    minute = models.PositiveBigIntegerField(help_text="Since the Unix epoch.")
    requests = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.requests} requests by user {self.user_id}"
