from django.db import models
from django.db.models.functions import Now


class MailQuerySet(models.QuerySet["Mail"]):
    def due(self) -> "MailQuerySet":
        return self.filter(due_at__lte=Now())


class Mail(models.Model):
    """A message that is yet to be sent. It is then deleted, since it may hold a link that signs one in."""

    recipient = models.EmailField()
    subject = models.TextField()
    body = models.TextField()
    created_at = models.DateTimeField(db_default=Now())
    due_at = models.DateTimeField(db_default=Now(), db_index=True)
    tries = models.PositiveIntegerField(default=0)

    objects = MailQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Mail {self.pk} to {self.recipient}"
