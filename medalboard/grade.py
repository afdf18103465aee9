"""The commands that stand in for `mlebench`'s. They need no server and no database."""

import json
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from grading.startup import loading
from grading.verdicts import Outcome
from medalboard.options import DataDir, Experiments, PathPattern, Strict, or_official
from medalboard.output import fail, note

if TYPE_CHECKING:
    from grading.local.requests import GradeRequest
    from grading.manifest import Manifest

File = Annotated[Path, typer.Argument(help="The submission, a CSV file.", readable=False)]
Competition = Annotated[str, typer.Argument(help="The competition's id, such as spaceship-titanic.")]


def grade(
    path: Annotated[Path | None, typer.Argument(help="The same as --submission.", show_default=False)] = None,
    submission: Annotated[
        Path | None,
        typer.Option(
            help="A run group or other bundle, or a JSONL file of competition_id and submission_path."
        ),
    ] = None,
    output_dir: Annotated[
        Path, typer.Option(help="Where to write <timestamp>_grading_report.json.")
    ] = Path(),
    data_dir: DataDir = None,
    experiments: Experiments = None,
    path_pattern: PathPattern = None,
    strict: Strict = False,
) -> None:
    """Grade a run group, or every submission that a file lists, as `mlebench grade` does."""
    with loading():
        from grading.reports import grading_report
        from medalboard.reporting.reading import grade_with_progress, warn_of_labels
        from medalboard.stated import Stated

    if not (source := submission or path) or (submission and path):
        fail("Give one run group or list of submissions, as in `medalboard grade --submission runs/`.")
    data_dir = or_official(data_dir)
    with _requests_in(source, Stated(None, experiments or [], path_pattern).manifest()) as requests:
        try:
            output_dir.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            fail(f"{error.filename} cannot be used: {error.strerror}.")
        graded = list(zip(requests, grade_with_progress(requests, data_dir), strict=True))
    results = [request.report(verdict) for request, verdict in graded]
    for result in results:
        if result["errors"]:
            note(f"{result['competition_id']}: {result['outcome']}. {' '.join(result['errors'])}")
    report = grading_report(results)
    try:
        written = _write_report(report, output_dir)
    except OSError as error:
        _print(report)
        fail(f"The report is printed above, because {output_dir} cannot be written to: {error.strerror}.")
    _print(
        {key: total for key, total in report.items() if key.startswith("total_")} | {"report": str(written)}
    )
    warn_of_labels([(request.competition, verdict) for request, verdict in graded], data_dir)
    _exit_if_failed([verdict.outcome for _, verdict in graded], strict=strict)


def grade_sample(file: File, competition: Competition, data_dir: DataDir = None) -> None:
    """Grade one submission and print the result, as `mlebench grade-sample` does."""
    from grading.labels import answers_file
    from grading.local.judging import grade_submissions

    request = _request(competition, file)
    answers = answers_file(competition, or_official(data_dir))
    verdict = request.verdict_without_labels() or grade_submissions(competition, [file], answers)[0]
    _print(request.report(verdict))
    _exit_if_failed([verdict.outcome])


def validate(file: File, competition: Competition, data_dir: DataDir = None) -> None:
    """Check a submission and print no score. Without the answers, the sample submission is used."""
    from grading.local.checking import check_submission

    data_dir, checked_against = or_official(data_dir), None
    if not (verdict := _request(competition, file).verdict_without_labels()):
        checked_against, _ = _reference(competition, data_dir)
        verdict = check_submission(competition, file, data_dir)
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


def validation_server(
    competition: Annotated[str, typer.Argument(envvar="COMPETITION_ID", help="The competition's id.")],
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines and containers in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 5000,
    data_dir: DataDir = None,
) -> None:
    """Answer the official validate_submission.sh, as the container's server does. It never gives a score."""
    from grading.catalog import mle_bench_catalog
    from grading.engine import max_submission_bytes
    from grading.graders import grader_for
    from grading.local.checking import check_submission
    from grading.local.requests import explain_unknown
    from medalboard.validation import make_server

    if competition not in mle_bench_catalog():
        fail(explain_unknown(competition))
    data_dir = or_official(data_dir)
    _, reference = _reference(competition, data_dir)
    limit = max_submission_bytes(grader_for(competition), reference.stat().st_size)
    try:
        server = make_server(host, port, partial(check_submission, competition, data_dir=data_dir), limit)
    except OSError as error:
        fail(f"Cannot listen on {host}, port {port}: {error.strerror}.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with server, suppress(KeyboardInterrupt):
        note(f"Checking files against {reference} at http://{host}:{server.server_port}/validate")
        server.serve_forever()


def _reference(competition: str, data_dir: Path) -> tuple[str, Path]:
    """The kind and the path of the file that submissions are checked against."""
    from grading.labels import answers_file, sample_file

    if (answers := answers_file(competition, data_dir)).is_file():
        return "answers", answers
    if not (sample := sample_file(competition, data_dir)).is_file():
        fail(
            f"There is nothing to check against: {sample} is absent, and so are the answers. "
            f"Run `mlebench prepare -c {competition}`, or give --data-dir."
        )
    return "sample_submission", sample


def _request(competition: str, file: Path) -> "GradeRequest":
    from grading.catalog import mle_bench_catalog
    from grading.local.requests import GradeRequest, explain_unknown

    if competition not in mle_bench_catalog():
        is_swapped = str(file) in mle_bench_catalog()
        fail("Give the file first, and then the competition." if is_swapped else explain_unknown(competition))
    return GradeRequest(competition, file)


@contextmanager
def _requests_in(source: Path, overrides: "Manifest") -> Iterator[list["GradeRequest"]]:
    """Read a bundle or a list. An archive's files last until the block ends."""
    from grading.bundles import BundleRefused
    from grading.local.requests import is_bundle, read_listing, requests_in_bundle
    from medalboard.reporting.reading import opened

    if is_bundle(source):
        with opened(source, overrides) as bundle:
            if any(attempt.reported for attempt in bundle.contents.attempts):
                fail(f"{source} holds reports, and no file to grade. `medalboard report` reads those.")
            yield requests_in_bundle(bundle, source.parent if source.name == "metadata.json" else source)
        return
    try:
        requests = read_listing(source)
    except BundleRefused as refusal:
        fail(str(refusal))
    except OSError as error:
        fail(f"{error.filename} cannot be used: {error.strerror}.")
    if not requests:
        fail(f"{source} lists no submissions.")
    yield requests


def _write_report(report: dict[str, Any], folder: Path) -> Path:
    """Write the report under the current time, or a later second if that name is taken.

    The order of reports' names is the order of their seeds.
    """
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


def _exit_if_failed(outcomes: list[Outcome], *, strict: bool = False) -> None:
    if Outcome.ERROR in outcomes or (strict and Outcome.NO_LABELS in outcomes):
        raise typer.Exit(1)
