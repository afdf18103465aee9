from typing import Any

from django.core.management import BaseCommand, CommandError

from server.errors import Refusal
from server.operations.schema import migrate


class MedalboardCommand(BaseCommand):
    """Works on a new installation too, and reports a refusal without a traceback."""

    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> Any:
        migrate(only_if_behind=True)
        try:
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(str(refusal)) from refusal
