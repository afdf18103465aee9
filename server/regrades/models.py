from django.db import models
from django.utils.translation import pgettext_lazy

from server.accounts.models import User
from server.runs.models import Attempt, Grade


class RegradeState(models.TextChoices):
    OPEN = "open", pgettext_lazy("regrade", "Open")
    APPLIED = "applied", pgettext_lazy("regrade", "Applied")
    CANCELLED = "cancelled", pgettext_lazy("regrade", "Cancelled")


class Regrade(models.Model):
    reason = models.TextField(help_text="Public: it goes into the history of every run that it touches.")
    state = models.CharField(max_length=20, choices=RegradeState, default=RegradeState.OPEN)
    started_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    closed_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    closed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["state"], condition=models.Q(state="open"), name="one_open_regrade"
            )
        ]

    def __str__(self) -> str:
        return f"Regrade {self.pk}"


class Change(models.Model):
    """An attempt's grade before and after. The new one counts only once the regrade is applied."""

    regrade = models.ForeignKey(Regrade, on_delete=models.PROTECT, related_name="changes")
    attempt = models.ForeignKey(Attempt, on_delete=models.PROTECT, related_name="+")
    old = models.ForeignKey(Grade, on_delete=models.PROTECT, related_name="+")
    new = models.ForeignKey(Grade, null=True, on_delete=models.PROTECT, related_name="+")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["regrade", "attempt"], name="one_change_per_attempt")]

    def __str__(self) -> str:
        return f"{self.old} to {self.new}"
