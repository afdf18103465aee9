from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from server.audits.plagiarism import index_notebook
from server.operations.management.base import MedalboardCommand


class Command(MedalboardCommand):
    help = "Indexes a folder of public notebooks and scripts, against which new runs' code is checked."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("directory", type=Path)

    def handle(self, *args: Any, directory: Path, **options: Any) -> None:
        folder = Path(directory)
        found = sorted(
            path for path in folder.rglob("*") if path.suffix in {".ipynb", ".py"} and path.is_file()
        )
        if not found:
            raise CommandError(f"{folder} holds no .ipynb and no .py file.")
        skipped = [path for path in found if not index_notebook(path, path.relative_to(folder).as_posix())]
        for path in skipped:
            self.stderr.write(f"{path}: skipped, as it holds too little readable Python to recognise")
        self.stdout.write(f"Indexed {len(found) - len(skipped)} of {len(found)} files.")
