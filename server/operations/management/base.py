from typing import Any

from django.core.management import BaseCommand, CommandError

from server.errors import Refusal
from server.operations.schema import allow_slow_transactions, migrate


class MedalboardCommand(BaseCommand):
    """Works on a new installation too, and reports a refusal without a traceback."""

    requires_system_checks: list[str] = []
    migrates_first = True

    def execute(self, *args: Any, **options: Any) -> Any:
        allow_slow_transactions()
        if self.migrates_first:
            migrate(only_if_behind=True)
        try:
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(str(refusal)) from refusal
