from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from server.operations.backups.taking import take_backup
from server.operations.management.base import MedalboardCommand


class Command(MedalboardCommand):
    help = "Copies the database, the files and the signing key to a folder. The site may be running."
    migrates_first = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, help="a new one, or an earlier backup to bring up to date")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        index, lacking = take_backup(Path(folder))
        self.stdout.write(f"The database and {index.file_count:,} files are in {folder}.")
        if lacking:
            raise CommandError("\n".join(["These are missing or damaged, and not in the backup:", *lacking]))
