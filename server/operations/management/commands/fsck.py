from typing import Any

from django.core.management import CommandError, CommandParser

from server.operations import fsck
from server.operations.management.base import MedalboardCommand


class Command(MedalboardCommand):
    help = "Checks that every file which the database names is stored, and matches its checksum."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--delete-leftovers", action="store_true", help="delete week-old uploads that no job will read"
        )

    def handle(self, *args: Any, delete_leftovers: bool, **options: Any) -> None:
        if delete_leftovers:
            for name in fsck.delete_leftovers():
                self.stdout.write(f"deleted {name}")
        report = fsck.check_files()
        for problem, names in (("missing", report.missing), ("damaged", report.damaged)):
            for name in names:
                self.stdout.write(f"{problem} {name}")
        summary = (
            f"Files read: {report.checked:,}. Missing: {len(report.missing)}. Damaged: {len(report.damaged)}."
        )
        if report.missing or report.damaged:
            raise CommandError(summary)
        self.stdout.write(summary)
