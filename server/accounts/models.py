from django.contrib.auth.models import AbstractUser
from django.db import models
from knox.models import AbstractAuthToken


class User(AbstractUser):  # type: ignore[django-manager-missing]
    pass


class Team(models.Model):
    """The owner of runs. Its members see them before they are published."""

    name = models.CharField(max_length=150)
    members = models.ManyToManyField(User, related_name="teams")
    personal_to = models.OneToOneField(
        User,
        null=True,
        blank=True,
        on_delete=models.SET_NULL,
        related_name="personal_team",
        help_text="The user whose uploads go here when they choose no other team.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class ApiToken(AbstractAuthToken):  # type: ignore[misc]
    """Only a hash of the token is kept."""

    name = models.CharField(max_length=100)
