"""The commands that stand in for `mlebench`'s. They need no server and no database."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cli.output import fail, note
from grading.verdicts import Outcome

if TYPE_CHECKING:
    from grading.local.entries import Entry

File = Annotated[Path, typer.Argument(help="The submission, a CSV file.", readable=False)]
Competition = Annotated[str, typer.Argument(help="The competition's id, such as spaceship-titanic.")]
DataDir = Annotated[
    Path | None,
    typer.Option(help="A directory made by `mlebench prepare`.", show_default="mle-bench/data in your cache"),
]


def grade(
    submission: Annotated[
        Path, typer.Option(help="A JSONL file with a competition_id and a submission_path on each line.")
    ],
    output_dir: Annotated[Path, typer.Option(help="Where to write <timestamp>_grading_report.json.")],
    data_dir: DataDir = None,
) -> None:
    """Grade every submission that a file lists, as `mlebench grade` does."""
    from grading.bundles import BundleRefused
    from grading.local.entries import read_listing
    from grading.reports import grading_report

    try:
        entries = read_listing(submission)
        output_dir.mkdir(parents=True, exist_ok=True)
    except BundleRefused as refusal:
        fail(str(refusal))
    except OSError as error:
        fail(f"{error.filename} cannot be used: {error.strerror}.")
    if not entries:
        fail(f"{submission} lists no submissions.")

    results = _grade_with_progress(entries, _chosen(data_dir))
    for result in results:
        if result["errors"]:
            note(f"{result['competition_id']}: {result['outcome']}. {' '.join(result['errors'])}")
    report = grading_report(results)
    try:
        path = _write_report(report, output_dir)
    except OSError as error:
        _print(report)
        fail(f"The report is printed above, because {output_dir} cannot be written to: {error.strerror}.")
    _print({key: total for key, total in report.items() if key.startswith("total_")} | {"report": str(path)})
    _exit_if_failed(result["outcome"] for result in results)


def grade_sample(file: File, competition: Competition, data_dir: DataDir = None) -> None:
    """Grade one submission and print the result, as `mlebench grade-sample` does."""
    from grading.local.judging import grade_submissions

    entry = _entry(competition, file)
    verdict = entry.evident_verdict() or grade_submissions(competition, [file], _chosen(data_dir))[0]
    _print(entry.report(verdict))
    _exit_if_failed([verdict.outcome])


def validate(file: File, competition: Competition, data_dir: DataDir = None) -> None:
    """Check a submission and print no score. Without the answers, the sample submission is used."""
    from grading.local.judging import answers_file, check_without_answers, grade_submissions, sample_file

    data_dir = _chosen(data_dir)
    if verdict := _entry(competition, file).evident_verdict():
        checked_against = None
    elif answers_file(competition, data_dir).is_file():
        checked_against, verdict = "answers", grade_submissions(competition, [file], data_dir)[0]
    elif sample_file(competition, data_dir).is_file():
        checked_against, verdict = "sample_submission", check_without_answers(competition, file, data_dir)
    else:
        fail(
            f"There is nothing to check against: {sample_file(competition, data_dir)} is absent, and so are "
            f"the answers. Run `mlebench prepare -c {competition}`, or give --data-dir."
        )
    if verdict.outcome is Outcome.ERROR:
        fail(" ".join(verdict.errors))
    _print(
        {
            "competition_id": competition,
            "submission_path": str(file),
            "valid_submission": not verdict.errors,
            "checked_against": checked_against,
            "errors": verdict.errors,
        }
    )


def _chosen(data_dir: Path | None) -> Path:
    from grading.labels import official_data_dir

    return data_dir or official_data_dir()


def _entry(competition: str, file: Path) -> "Entry":
    from grading.catalog import mle_bench_catalog
    from grading.local.entries import Entry, explain_unknown

    if competition not in mle_bench_catalog():
        is_swapped = str(file) in mle_bench_catalog()
        fail("Give the file first, and then the competition." if is_swapped else explain_unknown(competition))
    return Entry(competition, file)


def _grade_with_progress(entries: list["Entry"], data_dir: Path) -> list[dict[str, Any]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from grading.local.pool import grade_entries

    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=4) as progress:
        verdicts = dict(progress.track(grade_entries(entries, data_dir), len(entries), description="Grading"))
    return [entry.report(verdicts[position]) for position, entry in enumerate(entries)]


def _write_report(report: dict[str, Any], folder: Path) -> Path:
    """Where the name is taken, a later second is used: the order of reports' names is that of their seeds."""
    moment = datetime.now(UTC)
    while True:
        path = folder / f"{moment:%Y-%m-%dT%H-%M-%S-%Z}_grading_report.json"
        try:
            with path.open("x") as file:
                json.dump(report, file, indent=2)
        except FileExistsError:
            moment += timedelta(seconds=1)
        else:
            return path


def _print(result: dict[str, Any]) -> None:
    typer.echo(json.dumps(result, indent=2))


def _exit_if_failed(outcomes: Iterable[Outcome]) -> None:
    if Outcome.ERROR in outcomes:
        raise typer.Exit(1)
