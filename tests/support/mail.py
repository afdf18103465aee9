import re

from django.core import mail

from server.mail.delivery import deliver_due_mail


def delivered():
    """Sends what waits in the outbox, and returns the messages that are new since the last call."""
    deliver_due_mail()
    messages = list(mail.outbox)
    mail.outbox.clear()
    return messages


def link_in(message):
    [link] = re.findall(r"https?://\S+", message.body)
    return link
