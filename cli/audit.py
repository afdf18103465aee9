"""`medalboard audit`: the audit of a bundle on this machine, with no server."""

import json
import math
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cli.output import fail, note

if TYPE_CHECKING:
    from grading.bundles import FoundAttempt, Tree

_JSON_KEYS = ("rule", "competition", "seed", "path", "line", "excerpt")


def audit(
    path: Annotated[Path, typer.Argument(help="A bundle: a folder or an archive.")],
    hours: Annotated[float, typer.Option(help="The time that each attempt was allowed.")] = 24,
    gpus: Annotated[int | None, typer.Option(min=0, help="Also report logs that show more GPUs.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a list of findings as JSON.")] = False,
) -> None:
    """Look for rule violations in the logs and code of a run."""
    from grading.bundles import BundleRefused, Limits, discover
    from grading.catalog import mle_bench_catalog

    if not 0 < hours < math.inf:
        fail("--hours must be a number above 0.")
    try:
        with tempfile.TemporaryDirectory(prefix="medalboard-audit-") as scratch:
            tree = _open_bundle(path, Path(scratch))
            contents = discover(tree, mle_bench_catalog(), Limits())
            for name in contents.unknown_competitions:
                note(f"Not audited: {name} is not a known competition.")
            findings = [row for attempt in contents.attempts for row in _audit(tree, attempt, hours, gpus)]
    except BundleRefused as error:
        fail(str(error))
    except OSError as error:
        fail(f"Cannot read {error.filename or path}: {error.strerror}.")
    if as_json:
        typer.echo(json.dumps([{key: row[key] for key in _JSON_KEYS} for row in findings], indent=2))
    elif findings:
        _print_table(findings)
    note(f"Attempts audited: {len(contents.attempts)}. Findings: {len(findings)}.")


def _open_bundle(path: Path, scratch: Path) -> "Tree":
    from grading.bundles import Limits, read_folder, unpack

    if path.is_dir():
        return read_folder(path)
    with path.open("rb") as archive:
        return unpack(archive, scratch, Limits())


def _audit(tree: "Tree", attempt: "FoundAttempt", hours: float, gpus: int | None) -> list[dict[str, Any]]:
    from grading.audit import audit_attempt
    from grading.bundles.text import printable

    files = {path: tree.files[path].location for path in (*attempt.logs, *attempt.code)}
    result = audit_attempt(attempt.competition, files, hours=hours, gpus=gpus)
    for unread in result.unread:
        note(f"Not fully read: {printable(unread.path, 400)}. {unread.reason}")
    whose = {"competition": attempt.competition, "seed": attempt.seed}
    return [whose | finding for finding in result.to_dict()["findings"]]


def _print_table(findings: list[dict[str, Any]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(Column("Rule", no_wrap=True), Column("Evidence", overflow="fold"), show_lines=True)
    for row in findings:
        evidence = Text.assemble(
            (f"{row['competition']}, seed {row['seed']}\n", "bold"),
            (f"{row['path']}:{row['line']}\n", "dim"),
            (f"{row['excerpt']}\n", "cyan"),
            row["explanation"],
        )
        table.add_row(row["rule"], evidence)
    Console().print(table)
