import socket
from typing import Any

from django.core.management import BaseCommand, CommandError

from server.jobs.models import Worker


class Command(BaseCommand):
    help = "Fails unless a worker on this host has a recent heartbeat. For a container's health check."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        if not Worker.objects.online().filter(name__startswith=f"{socket.gethostname()}:").exists():
            raise CommandError("No worker on this host is online.")
