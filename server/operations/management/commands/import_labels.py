from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from grading.catalog import MLE_BENCH
from grading.graders import has_grader
from grading.labels import PreparedFiles, explain_no_answers, find_prepared
from server.catalog.labels import import_labels
from server.catalog.models import Competition, Split
from server.errors import Refusal
from server.operations.management.base import MedalboardCommand
from server.runs.services.grades import grade_waiting_attempts


class Command(MedalboardCommand):
    help = "Imports every competition whose answers file is in a directory made by `mlebench prepare`."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("directory", type=Path, help="the prepared data, or what pack-labels made of it")

    def handle(self, *args: Any, directory: Path, **options: Any) -> None:
        found = list(find_prepared(Path(directory)))
        if not found:
            raise CommandError(explain_no_answers(Path(directory)))
        failed = [source.competition for source in found if not self._import(source)]

        whole = Split.objects.get(benchmark=MLE_BENCH, slug=Split.ALL).competitions
        self.stdout.write(
            f"Found {len(found)} answers files. "
            f"{whole.exclude(labels=None).count()} of the {whole.count()} competitions now have labels."
        )
        if queued := grade_waiting_attempts():
            self.stdout.write(f"{queued} attempts that waited for these labels are now queued for grading.")
        if failed:
            raise CommandError(f"These were not imported: {', '.join(failed)}.")

    def _import(self, source: PreparedFiles) -> bool:
        if not has_grader(source.competition):
            self.stdout.write(f"{source.competition}: skipped, as it has no grader")
            return True
        try:
            imported = import_labels(Competition.objects.get(id=source.competition), source)
        except (Refusal, OSError) as error:
            self.stderr.write(f"{source.competition}: {error}")
            return False
        self.stdout.write(str(imported))
        return True
