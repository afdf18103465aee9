from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from server.operations.backups.restoring import restore_backup
from server.operations.management.base import MedalboardCommand


class Command(MedalboardCommand):
    help = "Fills a new installation from a backup. Its database and storage may be of other kinds."
    migrates_first = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, help="made by the backup command")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        index = restore_backup(Path(folder))
        moment = f"{index.taken_at:%Y-%m-%d %H:%M} UTC"
        self.stdout.write(f"The database and {index.file_count:,} files are as they were at {moment}.")
